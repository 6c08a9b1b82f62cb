// The web process without Next, served in this process, so that it needs no build.
import { systemActor } from '@/lib/access/actor';
import type { Context } from '@/lib/context';
import { createKey } from '@/lib/identity/keys/create-key';
import type { Check } from '@/server/health';
import { listen } from '@/server/http/listen';
import { createWebHandler } from '@/server/web-handler';
import { expectDescribed } from './api-contract';

export type ApiServer = Awaited<ReturnType<typeof serveApi>>;
export type ApiClient = ReturnType<typeof apiClient>;
export type ApiAnswer = Awaited<ReturnType<ApiClient['call']>>;

/** Text and bytes are sent as they are, and anything else as JSON. */
function toBody(body: unknown) {
  const isReady = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
  return isReady ? (body as BodyInit | undefined) : JSON.stringify(body);
}

export function apiClient(url: string, token: string) {
  async function call(method: string, path: string, body?: unknown, headers = {}) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      body: toBody(body),
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
    });
    const text = await response.text();
    const json = text === '' ? undefined : JSON.parse(text);
    expectDescribed(method, path, response, json);
    return { status: response.status, headers: response.headers, text, json };
  }

  return {
    token,
    call,
    get: (path: string) => call('GET', path),
    post: (path: string, body?: unknown) => call('POST', path, body),
    put: (path: string, body: unknown) => call('PUT', path, body),
    patch: (path: string, body: unknown) => call('PATCH', path, body),
    delete: (path: string) => call('DELETE', path),
  };
}

export async function serveApi(ctx: Context, isReady: Check = () => true) {
  const stopping = new AbortController();
  const handler = createWebHandler(ctx, {
    isReady,
    stopping: stopping.signal,
    handlePage: async (_request, response) => void response.end('a page'),
  });
  const server = await listen(handler, { host: '127.0.0.1', port: 0, log: ctx.log });
  const url = `http://127.0.0.1:${server.port}`;

  return {
    ...server,
    stop() {
      stopping.abort();
      return server.stop();
    },
    url,
    /** A client with a new key. */
    async client(product: string, environment = 'live', role = 'admin') {
      const { token } = await createKey(ctx, systemActor, { product, environment, role });
      return apiClient(url, token);
    },
  };
}
