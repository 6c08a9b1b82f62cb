// A webhook receiver on loopback, for `postbode listen` and the demo.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import readBody from 'raw-body';

const MAX_BODY_BYTES = 8 * 2 ** 20;

export interface Received {
  method: string;
  path: string;
  body: Buffer;
  header: (name: string) => string | undefined;
  /** The values of the `<Prefix>-…` headers, whatever the product. */
  signature: string | undefined;
  id: string | undefined;
  type: string | undefined;
}

export interface Reply {
  status: number;
  text: string;
}

export interface Receiver {
  origin: string;
  close(): void;
}

async function read(request: IncomingMessage): Promise<Received> {
  const header = (name: string): string | undefined =>
    request.headersDistinct[name.toLowerCase()]?.join(', ');
  // A product's own headers, or an endpoint's, may end in the same words.
  const prefix = Object.keys(request.headers)
    .filter((name) => name.endsWith('-event-type'))
    .map((name) => name.replace(/-event-type$/, ''))
    .find((start) => header(`${start}-signature`)?.startsWith('t='));
  return {
    method: request.method ?? '',
    path: request.url ?? '',
    body: await readBody(request, { limit: MAX_BODY_BYTES }),
    header,
    signature: header(`${prefix}-signature`),
    id: header(`${prefix}-event-id`),
    type: header(`${prefix}-event-type`),
  };
}

export async function startReceiver(
  port: number,
  reply: (received: Received) => Promise<Reply>,
): Promise<Receiver> {
  const server = createServer((request, response) => {
    void read(request)
      .then(reply, (error: Error) => ({ status: 400, text: error.message }))
      .catch((error: Error) => ({ status: 500, text: error.message }))
      .then(({ status, text }) => {
        response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(text);
      });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
