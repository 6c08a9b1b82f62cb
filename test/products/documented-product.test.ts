// The shop in docs/guides/products.md is read from that page, so it cannot drift from what works.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { productFileJsonSchema } from '@/lib/catalog/product-file';
import { loadProducts } from '@/lib/catalog/load-products';
import { serveApi } from '../support/api';
import { temporaryFolder } from '../support/temporary-folder';
import { freshWorld, START } from '../support/world';

const page = readFileSync('docs/guides/products.md', 'utf8');
const productText = /```json file=\S+\n(.*?)```/s.exec(page)![1]!;

async function folderWith(text: string) {
  const folder = await temporaryFolder();
  writeFileSync(join(folder, 'bloemhuis.json'), text);
  return folder;
}

async function openShop() {
  const world = await freshWorld({ config: { productsDir: await folderWith(productText) } });
  const api = await serveApi(world.ctx);
  onTestFinished(api.stop);
  const client = await api.client('bloemhuis');
  await client.put('/organizations/reseller', { name: 'Reseller', plan: 'free' });

  async function addEndpoint(settings: object) {
    const receiver = await world.addReceiver();
    const input = { url: receiver.origin, ...settings };
    const { json } = await client.post('/organizations/reseller/endpoints', input);
    const bodies = () => receiver.requests.map(({ body }) => JSON.parse(body.toString()));
    return { receiver, bodies, id: json.id, secret: json.secret };
  }

  async function publish(type: string, data: object) {
    return (await client.post('/events', { organization: 'reseller', type, data })).json;
  }
  return { world, client, addEndpoint, publish };
}

const order = { order_id: 'ord_1042', total: 59.95, currency: 'EUR' };
const stock = { sku: 'TULIP-RED-20', left: 3 };

test('the shop delivers events, batches and summaries in its own words', async () => {
  const { world, client, addEndpoint, publish } = await openShop();
  const single = await addEndpoint({ mode: 'event', event_types: ['order.paid'] });
  const batched = await addEndpoint({ mode: 'batch' });
  const summarized = await addEndpoint({ mode: 'summary', summary_minutes: 30 });

  const paid = await publish('order.paid', { ...order, card_number: 'private' });
  const low = await publish('stock.low', stock);
  expect(await publish('order.paid', { ...order, total: -1 })).toMatchObject({
    code: 'invalid_data',
  });
  await world.work(2);

  const { body, headers } = single.receiver.requests[0]!;
  vi.setSystemTime(world.clock.now());
  onTestFinished(() => void vi.useRealTimers());
  const verified = new Webhook(single.secret).verify(body, headers as Record<string, string>);
  vi.useRealTimers();
  expect(verified).toMatchObject({ id: paid.id, type: 'order.paid' });
  expect(single.bodies().map(({ data }) => data)).toEqual([order]);
  expect(headers).toMatchObject({
    'bloemhuis-event-id': paid.id,
    'user-agent': 'Bloemhuis-Webhooks/1',
  });

  const at = START.toISOString();
  const updates = [
    { at, type: 'order.paid', id: paid.id, ...order },
    { at, type: 'stock.low', id: low.id, ...stock },
  ];
  expect(batched.bodies()).toEqual([
    { type: 'updates', id: expect.any(String), updates, dropped: 0 },
  ]);

  await world.work(30 * 60 + 15);
  expect(summarized.bodies()).toMatchObject([
    { to: '2027-03-01T12:30:00Z', 'order.paid': 1, 'stock.low': 1 },
  ]);
  expect((await client.get(`/events?reference=${stock.sku}`)).json.data).toMatchObject([low]);
});

test('the shop retries on its own schedule, and then pauses', async () => {
  const { world, client, addEndpoint, publish } = await openShop();
  const { receiver, id } = await addEndpoint({ mode: 'event' });
  receiver.respond = () => 500;
  await publish('stock.low', stock);

  for (const [index, delay] of [0, 10, 60, 600, 3600].entries()) {
    await world.work(delay);
    expect(receiver.requests).toHaveLength(index + 1);
  }
  expect((await client.get(`/endpoints/${id}`)).json.status).toBe('paused');
});

test('the shop meets the JSON Schema, and its faults are worded as the reference shows', async () => {
  expect(new Ajv2020().validate(productFileJsonSchema(), JSON.parse(productText))).toBe(true);

  const reference = readFileSync('docs/reference/product-file.md', 'utf8');
  const shown = reference.match(/(?<=^products\/)bloemhuis\.json: .*/gm)!;
  const mistakes = [
    productText.replace('retentionDays', 'retentionDay'),
    productText.replace('59.95', '"59.95"'),
  ];
  expect(shown).toHaveLength(mistakes.length);
  for (const [index, text] of mistakes.entries()) {
    const folder = await folderWith(text);
    expect(() => loadProducts(folder)).toThrow(shown[index]);
  }
});
