import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectProblem, markEvent, markEventText, sharedApi } from './fixture';

const { world, api } = sharedApi();

const KIB = 1024;
const MIB = 1024 * KIB;

let org: string;
beforeAll(async () => {
  org = (await world.addOrganization('kennmarq')).externalId;
});

const publish = (event: unknown) => api.kennmarq.post('/events', event);
const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);

/** A publish whose body never ends, so an answer shows that the server did not wait for it. */
async function startUpload(headers: Record<string, string | number>, start: Buffer) {
  const upload = request(`${api.url}/api/v1/events`, {
    method: 'POST',
    agent: false,
    headers: { authorization: `Bearer ${api.kennmarq.token}`, ...headers },
  });
  onTestFinished(() => void upload.destroy());
  upload.write(start);
  const [response] = (await once(upload, 'response')) as [IncomingMessage];
  return json(response);
}

test('data may hold 256 KiB, counted in bytes', async () => {
  const room = 256 * KIB - '{"mark_id":"mark_1","manifest":""}'.length;
  const filler = 'é'.repeat(room / 2);
  expect((await publish(markEventText(org, `"${filler}"`))).status).toBe(202);
  expectProblem(await publish(markEventText(org, `"${filler}x"`)), 413, 'too_large', 'data');
});

test('data may be 64 levels deep, and no depth overflows a stack', async () => {
  expect((await publish(markEventText(org, nested(63)))).status).toBe(202);
  expectProblem(await publish(markEventText(org, nested(64))), 422, 'invalid_data', 'data');
  expectProblem(await publish(markEventText(org, nested(100_000))), 422, 'invalid_data', 'data');
});

test('a bulk request may hold 1,000 events', async () => {
  const bulk = (length: number) =>
    api.kennmarq.post('/events/bulk', { events: Array(length).fill(markEvent(org)) });

  const { results } = (await bulk(1000)).json;
  expect(new Set(results.map((result: { id: string }) => result.id)).size).toBe(1000);
  expectProblem(await bulk(1001), 413, 'too_large', 'events');
});

test('a request may hold 8 MiB, and a client that sends more can read why not', async () => {
  const event = JSON.stringify(markEvent(org));
  expect((await publish(event.padEnd(8 * MIB))).status).toBe(202);
  expectProblem(await publish(event.padEnd(8 * MIB + 1)), 413, 'too_large');
});

test('other calls may hold 8 MiB too, also when more come than there is room for', async () => {
  const body = JSON.stringify({ name: 'Padded', plan: 'standard' });
  const put = (bytes: number) => api.kennmarq.put('/organizations/padded', body.padEnd(bytes));
  const answers = await Promise.all(Array.from({ length: 5 }, () => put(8 * MIB)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 201]);
  expectProblem(await put(8 * MIB + 1), 413, 'too_large');
});

test('a packed request may hold 8 MiB once it is unpacked', async () => {
  const publishPacked = (bytes: number) =>
    api.kennmarq.call('POST', '/events', gzipSync(JSON.stringify(markEvent(org)).padEnd(bytes)), {
      'content-encoding': 'gzip',
    });
  expect((await publishPacked(8 * MIB)).status).toBe(202);
  expectProblem(await publishPacked(8 * MIB + 1), 413, 'too_large');
});

test('megabytes of brackets are refused for their size, without being parsed', async () => {
  const brackets = '['.repeat(8 * MIB);
  expectProblem(await publish(brackets), 413, 'too_large');
  expectProblem(await api.kennmarq.post('/events/bulk', brackets), 413, 'too_large');
  expectProblem(await api.kennmarq.put(`/organizations/${org}`, brackets), 413, 'too_large');

  const events = [markEventText(org, nested(MIB)), nested(MIB), JSON.stringify(markEvent(org))];
  const { results } = (await api.kennmarq.post('/events/bulk', `{"events":[${events}]}`)).json;
  const tooLarge = { error: { code: 'too_large' } };
  expect(results).toMatchObject([tooLarge, tooLarge, { id: expect.any(String) }]);
});

test('a body that is announced as too large is refused before it comes', async () => {
  const problem = await startUpload({ 'content-length': 1024 * MIB }, Buffer.from('{'));
  expect(problem).toMatchObject({ status: 413, code: 'too_large' });
});

test('a body without a length is refused as it passes the limit', async () => {
  const problem = await startUpload({}, Buffer.alloc(8 * MIB + 1, ' '));
  expect(problem).toMatchObject({ status: 413, code: 'too_large' });
});

test('an unknown key is refused before its body is read', async () => {
  const problem = await startUpload({ authorization: 'Bearer unknown' }, Buffer.from('{'));
  expect(problem).toMatchObject({ status: 401, code: 'unauthorized' });
});

test('a refusal does not grow with the input', async () => {
  const answer = await publish(markEvent(org, { ['x'.repeat(100 * KIB)]: 1 }));
  expectProblem(answer, 422, 'invalid_request');
  expect(answer.text.length).toBeLessThan(KIB);
});
