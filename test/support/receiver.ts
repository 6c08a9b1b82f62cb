import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { TlsOptions } from 'node:tls';
import { serverCertificate, type Certificate } from './certificates';

export interface ReceivedRequest {
  /** With the query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Returns a status to answer with, or nothing if it answers by itself (or never). */
export type Responder = (
  request: ReceivedRequest,
  response: ServerResponse,
) => number | void | Promise<number | void>;

export interface Receiver {
  /** `https://127.0.0.1:<port>` */
  origin: string;
  port: number;
  requests: ReceivedRequest[];
  /** May be replaced at any time. At first it answers 200. */
  respond: Responder;
  /** How many connections were opened, and how many of them are open now. */
  connections: { total: number; open: Set<Socket> };
  server: Server;
  close(): Promise<void>;
}

export interface ReceiverOptions {
  respond?: Responder;
  certificate?: Certificate;
  tls?: TlsOptions;
}

/** A real HTTPS server on loopback, with a certificate from `testCa()`. */
export async function startReceiver(options: ReceiverOptions = {}): Promise<Receiver> {
  const server = createServer({ ...(options.certificate ?? serverCertificate()), ...options.tls });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const receiver: Receiver = {
    origin: `https://127.0.0.1:${port}`,
    port,
    requests: [],
    respond: options.respond ?? (() => 200),
    connections: { total: 0, open: new Set() },
    server,
    async close() {
      for (const socket of receiver.connections.open) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  server.on('connection', (socket: Socket) => {
    receiver.connections.total += 1;
    receiver.connections.open.add(socket);
    socket.on('close', () => receiver.connections.open.delete(socket));
  });

  server.on('request', (incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk));
    incoming.on('end', async () => {
      const body = Buffer.concat(chunks);
      const request = { path: incoming.url ?? '', headers: incoming.headers, body };
      receiver.requests.push(request);
      const status = await receiver.respond(request, response);
      if (typeof status === 'number') response.writeHead(status).end();
    });
  });

  return receiver;
}
