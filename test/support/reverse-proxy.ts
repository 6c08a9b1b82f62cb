import { once } from 'node:events';
import { createServer, request, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Certificate } from './certificates';

/** Forwards to a loopback port like nginx with `proxy_set_header Host $host`, which drops the port. */
export async function startReverseProxy(port: number, certificate?: Certificate) {
  const forward: RequestListener = (incoming, outgoing) => {
    const headers = { ...incoming.headers, host: 'localhost' };
    const target = {
      host: '127.0.0.1',
      port,
      path: incoming.url,
      method: incoming.method,
      headers,
    };
    const forwarded = request(target, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  };
  const server = certificate ? createTlsServer(certificate, forward) : createServer(forward);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `${certificate ? 'https' : 'http'}://localhost:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
