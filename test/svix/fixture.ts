import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Svix, type EndpointIn } from 'svix';
import { afterAll, beforeAll, expect } from 'vitest';
import { serveApi, type ApiClient, type ApiServer } from '../support/api';
import { sharedWorld } from '../support/world';

/** The example as it is shipped, a second product like it, and one without Svix's API. */
export function writeProducts() {
  const folder = mkdtempSync(join(tmpdir(), 'svix-products-'));
  const example = JSON.parse(readFileSync('docs/guides/svix-product.json', 'utf8'));
  const rival = {
    ...example,
    id: 'rival',
    secretPrefix: 'rv_',
    environments: ['live', 'test'],
    modes: ['event', 'summary'],
    summaryMinutes: [1],
    plans: { small: 2, large: null },
  };
  copyFileSync('docs/guides/svix-product.json', join(folder, 'acme.json'));
  copyFileSync('products/kennmarq.json', join(folder, 'kennmarq.json'));
  writeFileSync(join(folder, 'rival.json'), JSON.stringify(rival));
  return folder;
}

/** The status and body with which a call of the client is refused. */
export async function refusalOf(call: Promise<unknown>) {
  const error = await call.then(
    () => Promise.reject(new Error('The call succeeded.')),
    (refusal) => refusal,
  );
  const body = typeof error.body === 'string' ? JSON.parse(error.body) : error.body;
  return { status: error.code, ...body };
}

export function invalidAt(...loc: string[]) {
  return { status: 422, detail: [{ loc, msg: expect.any(String), type: 'value_error' }] };
}

export const notFound = { status: 404, code: 'not_found', detail: expect.any(String) };
export const conflict = { status: 409, code: 'conflict', detail: expect.any(String) };

export const idsOf = (list: { data: { id: string }[] }) => list.data.map(({ id }) => id);

export function sharedSvix() {
  const world = sharedWorld({ config: { productsDir: writeProducts() } });
  // `svix` and `own` have the same live admin key of the example product.
  const api = {} as ApiServer & { svix: Svix; own: ApiClient };
  const clientOf = (token: string) => new Svix(token, { serverUrl: api.url, numRetries: 0 });

  beforeAll(async () => {
    // No worker reads ahead here, so expunging need not wait for one.
    const config = { ...world.ctx.config, readAheadMs: 0 };
    Object.assign(api, await serveApi({ ...world.ctx, config }));
    api.own = await api.client('acme');
    api.svix = clientOf(api.own.token);
  });
  afterAll(() => api.stop());

  /** For statuses and fields that the client hides, and for requests that it cannot make. */
  async function request(method: string, path: string, body?: unknown, token = api.own.token) {
    const response = await fetch(`${api.url}/api/v1${path}`, {
      method,
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: { authorization: `Bearer ${token}` },
    });
    const text = await response.text();
    return { status: response.status, text, json: text === '' ? undefined : JSON.parse(text) };
  }

  async function addApp(svix = api.svix) {
    const uid = `customer-${randomUUID()}`;
    return { ...(await svix.application.create({ name: 'A customer', uid })), uid };
  }

  async function addEndpoint(app: string, settings: Partial<EndpointIn> = {}, svix = api.svix) {
    const receiver = await world.addReceiver();
    const endpoint = await svix.endpoint.create(app, {
      url: `${receiver.origin}/hooks`,
      ...settings,
    });
    return { ...endpoint, receiver };
  }

  /** Each message gets a second of its own. */
  function send(app: string, more: object = {}, svix = api.svix) {
    world.clock.advance(1);
    return svix.message.create(app, { eventType: 'order.paid', payload: { total: 5 }, ...more });
  }

  return { world, api, clientOf, request, addApp, addEndpoint, send };
}
