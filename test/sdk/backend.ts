// What a vendor's backend has: a key, and the real API behind a proxy that tests can upset.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createClient, type ClientOptions } from '@/sdk/src/client';
import { serveApi } from '../support/api';
import type { World } from '../support/world';

export const PATIENCE = { timeout: 30_000 };

interface Passage {
  body: string;
  response: ServerResponse;
  /** Has the API handle the request, without passing its answer on. */
  forward(): Promise<Response>;
}

export async function relay({ forward, response }: Passage) {
  const answer = await forward();
  response.writeHead(answer.status).end(await answer.text());
}

async function startProxy(apiUrl: string) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const headers = { authorization: request.headers.authorization ?? '' };
    const forward = () => fetch(apiUrl + request.url, { method: 'POST', headers, body });
    proxy.requests.push({ at: performance.now(), body, events: JSON.parse(body).events });
    await proxy.handle({ body, response, forward });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const proxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as { at: number; body: string; events: Record<string, unknown>[] }[],
    handle: relay as (passage: Passage) => unknown,
  };
  return proxy;
}

export async function startBackend(world: World, options: Partial<ClientOptions> = {}) {
  world.clock.set(new Date());
  const api = await serveApi(world.ctx);
  onTestFinished(api.stop);
  const proxy = await startProxy(api.url);
  const { token: key } = await api.client('kennmarq', 'live', 'publish');
  const organization = await world.addOrganization('kennmarq');

  const givenUp = [];
  const outages = [];
  const client = createClient({
    url: proxy.url,
    key,
    onGiveUp: (event, { code, message }) => givenUp.push({ event, code, message }),
    onOutage: (error) => outages.push(error),
    ...options,
  });
  onTestFinished(() => client.close({ timeoutMs: 0 }));

  const event = (markId: string, more = {}) => ({
    organization: organization.externalId,
    type: 'mark.completed',
    data: { mark_id: markId, ...more },
  });
  const stored = () => world.ctx.db.event.findMany({ where: { organizationId: organization.id } });
  const storedMarks = async () =>
    (await stored()).map((row) => JSON.parse(row.data).mark_id).sort();

  return { api, proxy, key, organization, client, givenUp, outages, event, stored, storedMarks };
}
