// What a client certificate, OAuth and a proxy cost the sender, against a plain request.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createSender } from '@/lib/destinations/http/create-sender';
import type { TargetSettings } from '@/lib/destinations/http/sender';
import { systemClock } from '@/lib/platform/clock';
import { freePort } from '@/lib/platform/free-port';
import { clientCertificate } from '@/test/support/certificates';
import { startTinyproxy } from '@/test/support/tinyproxy';
import { inTurns, times, whole, type Finding } from '../rig/figures';
import { flatOut } from '../rig/load';
import type { Rig } from '../rig/rig';

const post = { headers: [], body: Buffer.alloc(500, ' ') };

interface Way extends Pick<TargetSettings, 'clientCertificate' | 'oauth2'> {
  proxyUrl?: string;
}

/** Requests a second, with the sender and the receiver both in this process. */
async function timeRequests(rig: Rig, url: string, count: number, way: Way): Promise<number> {
  const sender = createSender({
    allowedOrigins: new Set([new URL(url).origin]),
    ca: readFileSync(rig.authority, 'utf8'),
    proxyUrl: way.proxyUrl,
  });
  const target = sender.target({ url, customHeaders: {}, timeoutMs: 30_000, ...way });
  async function send(): Promise<void> {
    const { error } = await target.post(() => post, { answers: true });
    if (error !== null) throw new Error(error);
  }

  try {
    await flatOut(Math.ceil(count / 10), send);
    const start = performance.now();
    await flatOut(count, send);
    return (1000 * count) / (performance.now() - start);
  } finally {
    sender.close();
  }
}

export async function measureSecurity(rig: Rig): Promise<Finding[]> {
  const tls = { ...rig.certificate, requestCert: true, rejectUnauthorized: false };
  const server = createServer(tls, (request, response) => {
    if (request.url === '/new') response.setHeader('Connection', 'close');
    const answer = request.url === '/token' ? '{"access_token":"a-token-for-the-bench"}' : '';
    request.resume().on('end', () => response.end(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const proxy = await startTinyproxy(await freePort());
  const client = { client_id: 'bench', client_secret: 'secret', scope: null, audience: null };
  const settings = { ...client, token_url: `${origin}/token` };

  async function compare(path: string, count: number, connections: string): Promise<Finding[]> {
    const time = (way: Way) => () => timeRequests(rig, origin + path, rig.scaled(count), way);
    const rates = await inTurns(rig.runs, {
      plain: time({}),
      certificate: time({ clientCertificate: clientCertificate('alice') }),
      oauth2: time({ oauth2: { id: 'bench', settings, clock: systemClock } }),
      proxy: time({ proxyUrl: proxy.url }),
    });
    return [
      { measure: `Plain requests on ${connections}`, figure: `${whole(rates.plain)} a second` },
      { measure: '  with a client certificate', figure: times(rates.certificate, rates.plain) },
      { measure: '  with OAuth', figure: times(rates.oauth2, rates.plain) },
      { measure: '  through tinyproxy', figure: times(rates.proxy, rates.plain) },
    ];
  }

  try {
    const kept = await compare('/kept', 20_000, 'kept connections');
    return [...kept, ...(await compare('/new', 1000, 'a new connection each'))];
  } finally {
    await proxy.stop();
    server.close().closeAllConnections();
  }
}
