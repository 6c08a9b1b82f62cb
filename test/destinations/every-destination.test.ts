// What every destination must do. A new format does not compile until it is listed here.
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadProducts } from '@/lib/catalog/load-products';
import { productById } from '@/lib/catalog/product';
import type { Context } from '@/lib/context';
import { destinationOf, type Judgement } from '@/lib/destinations/destination';
import { newSecret } from '@/lib/destinations/http/secret';
import type { Message } from '@/lib/destinations/message';
import { openEndpoint } from '@/lib/destinations/open-endpoint';
import { exampleMessage, testMessage } from '@/lib/destinations/test-message';
import { endpointFormats, type EndpointFormat } from '@/lib/values/vocabulary';
import { startSender } from '../sender/fixture';
import { startChatServer } from '../support/chat-servers';
import { startReceiver } from '../support/receiver';

const products = loadProducts('products');
const product = productById(products, 'korzen');
const link = 'https://hooks.example.com/deliveries/1';
const now = new Date();

const chat = { 404: 'gone', 410: 'gone', 429: 'throttled' } as const;
const judgements: Record<EndpointFormat, Record<number, Judgement>> = {
  json: { 404: 'failed', 410: 'failed', 429: 'failed' },
  slack: chat,
  discord: chat,
  teams: chat,
};

const event = { id: 'evt_1', type: 'bot', at: now, data: '{"n":9007199254740993,"s":"ñ😊"}' };
const messages: Record<string, Message> = {
  event: { kind: 'event', event, livemode: true },
  batch: { kind: 'batch', id: '1', events: [event, event], dropped: 3 },
  summary: exampleMessage(product, 'summary', 'bot', now),
  ping: testMessage(product, { mode: 'event', environment: 'live' }, now),
  test: testMessage(product, { mode: 'batch', environment: 'live' }, now),
};

describe.each(endpointFormats)('%s', (format) => {
  const destination = destinationOf(format);

  async function connect() {
    const { sender, allowedOrigins } = await startSender();
    const server =
      format === 'json' ? await startReceiver() : await startChatServer(format, { now: () => now });
    onTestFinished(server.close);
    allowedOrigins.add(server.origin);

    const secret = newSecret(product);
    const cipher = { decrypt: (stored: Uint8Array) => Buffer.from(stored).toString() };
    const endpoint = openEndpoint({ products, sender, cipher } as unknown as Context, {
      format,
      productId: product.id,
      urlEncrypted: Buffer.from(`${server.origin}/hooks/channel-token`),
      headersEncrypted: Buffer.from('{"X-Api-Key":"customer-key"}'),
      secrets: [{ secretEncrypted: Buffer.from(secret), prefixWhenGiven: null, expiresAt: null }],
    });

    function send(message = messages.event, isTest = false) {
      const body = Buffer.from(destination.writeBody(product, message, link));
      return endpoint.send(() => ({ id: '1', type: 'bot', body, now, isTest }), { answers: true });
    }
    return { server, secret, send };
  }

  test.each(Object.keys(messages))('takes a signed %s, the same each time', async (kind) => {
    const { server, secret, send } = await connect();

    expect(destination.judge(await send(messages[kind]))).toBe('delivered');

    const [{ body, headers }] = server.requests;
    expect('refusals' in server ? server.refusals : []).toEqual([]);
    expect(body.toString()).toBe(destination.writeBody(product, messages[kind], link));
    expect(headers).toMatchObject({ accept: '*/*', 'x-api-key': 'customer-key' });
    const verifier = new Webhook(secret.slice(product.secretPrefix.length));
    expect(verifier.verify(body, headers as Record<string, string>)).toBeTypeOf('object');
  });

  test('keeps exact values, and is rebuilt only if its body needs no link', () => {
    for (const message of [messages.event, messages.batch]) {
      const body = destination.writeBody(product, message, link);
      expect(body).toMatch(/9007199254740993.*ñ😊/);
      expect(body.includes(link)).toBe(!destination.isRebuilt);
    }
  });

  test('marks tests, and nothing else', async () => {
    const { server, send } = await connect();
    await send(messages.batch, true);
    await send(messages.batch);
    expect(server.requests.map(({ headers }) => headers['korzen-test'])).toEqual([
      'true',
      undefined,
    ]);
  });

  test('judges each answer, and hides the URL and headers that it repeats', async () => {
    const { server, send } = await connect();
    const expected = { 302: 'failed', 400: 'failed', 500: 'failed', ...judgements[format] };

    for (const [status, judgement] of Object.entries(expected)) {
      server.respond = ({ path, headers }, response) =>
        void response.writeHead(Number(status)).end(`${path} ${String(headers['x-api-key'])}`);
      const result = await send();
      expect([status, destination.judge(result)]).toEqual([status, judgement]);
      expect(result.response).toBe('[hidden] [hidden]');
    }

    await server.close();
    expect(destination.judge(await send())).toBe('failed');
  });
});
