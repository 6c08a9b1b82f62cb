import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createOrganizationKey } from '@/lib/identity/keys/create-key';
import { revokeKey } from '@/lib/identity/keys/manage-keys';
import { expectProblem, markEventText, sharedApi } from './fixture';

const { world, api, addCustomer, addHistory } = sharedApi();

async function connect({ token }: { token: string }) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  const url = new URL(`${api.url}/api/v1/mcp`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());

  async function call(name: string, input?: Record<string, unknown>) {
    const result = await client.callTool({ name, arguments: input });
    const [{ text }] = result.content as [{ text: string }];
    return result.isError ? { error: text } : { text, json: JSON.parse(text) };
  }
  return { client, call };
}

const connectReader = async (product: string) => connect(await api.client(product, 'live', 'read'));

test.each([
  ['korzen', ['list_decisions', 'get_decision'], ['request_id', 'id']],
  ['kennmarq', ['list_events', 'get_event'], ['mark_id', 'request_id', 'id']],
])("%s's tools are named by its noun, and only read", async (product, names, keys) => {
  const { tools } = await (await connectReader(product)).client.listTools();

  expect(tools.map(({ name }) => name)).toEqual([...names, 'list_deliveries', 'get_delivery']);
  expect(Object.keys(tools[1]!.inputSchema.properties!)).toEqual(keys);
  for (const tool of tools) expect(tool.annotations?.readOnlyHint).toBe(true);
});

test('a decision is found by its request id, and leads to its batch', async () => {
  const organization = await world.addOrganization('korzen');
  const { receiver } = await world.addEndpoint(organization, { mode: 'batch' });
  const data = { request_id: 'req_42', class: 'bot' };
  const [older, id] = await world.publishMany(organization, 2, { data });
  await world.work(2);
  const { call } = await connectReader('korzen');

  const { json: decision } = await call('get_decision', { request_id: ' req_42 ' });
  expect(decision).toMatchObject({ id, data, other_matches: [older] });
  expect((await call('get_decision', { id })).json).toEqual(
    (await api.korzen.get(`/events/${id}`)).json,
  );

  const { json: batch } = await call('get_delivery', { id: decision.outcomes[0].delivery_id });
  expect(batch).toMatchObject({ status: 'delivered', body: receiver.requests[0]!.body.toString() });
});

test('lists take filters and cursors, and need no arguments', async () => {
  const { organization, org, eventId, deliveryId } = await addHistory(500);
  const newest = await world.publish(organization);
  const { call } = await connectReader('kennmarq');

  const filter = { organization: org, from: '2027-03-01T00:00:00+01:00', limit: 1 };
  const { json: first } = await call('list_events', filter);
  const { json: second } = await call('list_events', { ...filter, cursor: first.next_cursor });
  expect([first.data, second.data]).toMatchObject([[{ id: newest }], [{ id: eventId }]]);
  expect((await call('list_events')).json.data[0].id).toBe(newest);

  const { json: pending } = await call('list_deliveries', { organization: org, status: 'pending' });
  expect(pending.data[1]).toMatchObject({ id: deliveryId, last_attempt: { status: 500 } });
});

test('data keeps its digits and order', async () => {
  const value = '{"b":1.10,"2":9007199254740993}';
  const { org } = await addCustomer();
  const { id } = (await api.kennmarq.post('/events', markEventText(org, value))).json;
  const { call } = await connectReader('kennmarq');
  expect((await call('get_event', { id })).text).toContain(value);
});

test.each([
  ['get_decision', {}, 'exactly one argument: request_id or id'],
  ['get_decision', { id: 'evt_1', request_id: 'r' }, 'exactly one argument'],
  ['get_decision', { request_id: 'a\0b' }, 'no such decision'],
  ['get_delivery', { id: 'nonsense' }, 'no such delivery'],
  ['list_decisions', { from: 'yesterday' }, 'from: must be a time'],
  ['list_decisions', { organisation: 'acme' }, 'organisation'],
  ['list_deliveries', { limit: 1000 }, 'limit'],
  ['resend_delivery', {}, 'not found'],
])('%s with %j names the cause', async (name, input, words) => {
  const { call } = await connectReader('korzen');
  expect((await call(name, input)).error).toContain(words);
});

describe('its key', () => {
  test('must be known, and must be able to read', async () => {
    await expect(connect({ token: 'unknown' })).rejects.toMatchObject({ code: 401 });
    const publisher = await api.client('korzen', 'live', 'publish');
    await expect(connect(publisher)).rejects.toMatchObject({ code: 403 });
  });

  test("from an owner sees that owner's organization alone, until it is revoked", async () => {
    const [own, other] = [await addHistory(), await addHistory()];
    await world.publish(other.organization, { data: { mark_id: 'not_yours' } });
    const owner = await world.person(own.organization.ownerEmail);
    const key = await createOrganizationKey(world.ctx, owner, own.organization, {});
    const { call } = await connect(key);

    expect((await call('list_events')).json.data).toMatchObject([{ id: own.eventId }]);
    expect((await call('list_deliveries')).json.data).toMatchObject([{ id: own.deliveryId }]);
    expect((await call('list_events', { organization: other.org })).json.data).toEqual([]);
    expect((await call('get_event', { id: other.eventId })).error).toContain('no such');
    expect((await call('get_event', { mark_id: 'not_yours' })).error).toContain('no such');
    expect((await call('get_delivery', { id: other.deliveryId })).error).toContain('no such');

    await revokeKey(world.ctx, owner, key.id);
    await expect(call('list_events')).rejects.toMatchObject({ code: 401 });
  });

  test("cannot be made by another organization's owner", async () => {
    const [own, other] = [await addCustomer(), await addCustomer()];
    const owner = await world.person(own.organization.ownerEmail);
    const making = createOrganizationKey(world.ctx, owner, other.organization, {});
    await expect(making).rejects.toMatchObject({ code: 'not_found' });
  });
});

test('what is no single, short JSON-RPC message is refused', async () => {
  const accept = 'application/json, text/event-stream';
  const post = (body: unknown) => api.korzen.call('POST', '/mcp', body, { accept });

  expectProblem(await post('{'), 400, 'invalid_json');
  expectProblem(await post([]), 422, 'invalid_request');
  expectProblem(await post('{}'.padEnd(64 * 1024 + 1)), 413, 'too_large');
  for (const body of [null, {}, { jsonrpc: '2.0' }]) expect((await post(body)).status).toBe(400);
  expectProblem(await api.korzen.get('/mcp'), 405, 'method_not_allowed');
});
