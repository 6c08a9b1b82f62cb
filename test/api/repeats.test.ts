// Calls that are sent again with their Idempotency-Key, as after a lost answer.
import { expect, test } from 'vitest';
import { expectProblem, idsOf, sharedApi } from './fixture';

const { world, api, addCustomer } = sharedApi();

const url = 'https://hooks.example.com/in';

function post(path: string, key: string, body?: unknown, client = api.kennmarq) {
  return client.call('POST', path, body, { 'Idempotency-Key': key });
}

async function newEndpointsPath() {
  return `/organizations/${(await world.addOrganization('kennmarq')).externalId}/endpoints`;
}

test('repeats make one endpoint, also at once and in another order, and each gets its secret', async () => {
  const path = await newEndpointsPath();
  const body = { url, headers: { 'X-One': '1', 'X-Two': '2' } };
  const answers = await Promise.all([post(path, 'first', body), post(path, 'first', body)]);
  answers.push(await post(path, 'first', { headers: { 'X-Two': '2', 'X-One': '1' }, url }));

  const { id, secret } = answers[0].json;
  expect(secret).toMatch(/^whsec_/);
  expect(answers).toMatchObject(Array(3).fill({ status: 201, json: { id, secret } }));
  expect(idsOf(await api.kennmarq.get(path))).toEqual([id]);
});

test('the key with another body is refused, and changes nothing', async () => {
  const path = await newEndpointsPath();
  await post(path, 'used', { url });
  const other = await post(path, 'used', { url: `${url}/other` });
  expectProblem(other, 409, 'idempotency_conflict', 'Idempotency-Key');
  expect((await api.kennmarq.get(path)).json.data).toMatchObject([{ url }]);
});

test('a call that was refused leaves its key free', async () => {
  const path = await newEndpointsPath();
  expectProblem(await post(path, 'mended', { url: 'http://example.com' }), 422, 'invalid_url');
  const deep = `{"url":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expectProblem(await post(path, 'mended', deep), 422, 'invalid_request');
  expect((await post(path, 'mended', { url })).status).toBe(201);
});

test('the same key gives no secret to another API key, nor of another organization', async () => {
  const path = await newEndpointsPath();
  const answers = [
    await post(path, '1', { url }),
    await post(path, '1', { url }, await api.client('kennmarq')),
    await post(await newEndpointsPath(), '1', { url }),
  ];
  expect(new Set(answers.map(({ json }) => json.secret)).size).toBe(3);
});

test('a repeated rotation makes one secret, and does not give it once it is replaced', async () => {
  const { endpoint } = await addCustomer();
  const path = `/endpoints/${endpoint.id}/rotate-secret`;
  const { secret } = (await post(path, 'turn')).json;
  expect(await post(path, 'turn')).toMatchObject({ status: 200, json: { secret } });
  expect(await world.ctx.db.endpointSecret.count({ where: { endpointId: endpoint.id } })).toBe(2);

  await api.kennmarq.post(path);
  expectProblem(await post(path, 'turn'), 409, 'conflict');
});

test('a repeat does not bring back an endpoint that was deleted', async () => {
  const path = await newEndpointsPath();
  const { id } = (await post(path, 'gone', { url })).json;
  await api.kennmarq.delete(`/endpoints/${id}`);
  expectProblem(await post(path, 'gone', { url }), 404, 'not_found');
});
