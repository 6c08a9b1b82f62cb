import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { getEvent } from '@/lib/history/events/get-event';
import { remedyForOutcome } from '@/lib/history/remedy';
import { eraseEvents } from '@/lib/operations';
import { expectProblem, markEvent, markEventText, sharedApi } from '../api/fixture';
import { dumpDatabase } from '../pipeline/fixture';

const { world, api } = sharedApi();

const mark = (fields: object) => ({ data: { mark_id: 'mark_1', ...fields } });
const verdict = (fields: object) => ({ data: { request_id: 'r', class: 'bot', ...fields } });

async function setUp(productId: 'kennmarq' | 'korzen', settings: object = {}) {
  const organization = await world.addOrganization(productId);
  const endpoint = await world.addEndpoint(organization, { ...settings });
  const client = api[productId];
  const path = `/endpoints/${endpoint.id}`;
  const outcomeOf = async (id: string) => (await client.get(`/events/${id}`)).json.outcomes[0];
  return { organization, org: organization.externalId, endpoint, client, path, outcomeOf };
}

describe('a filter', () => {
  test('keeps its digits when it is made, shown, left alone and changed', async () => {
    const { org, endpoint, client } = await setUp('kennmarq', { environment: 'test' });
    const filter = '{"manifest":{"$in":[9007199254740993,1e400,1.0]}}';
    const made = await client.call(
      'POST',
      `/organizations/${org}/endpoints`,
      `{"url": "${endpoint.url}", "filter": ${filter}}`,
      { 'idempotency-key': 'one' },
    );
    const path = `/endpoints/${made.json.id}`;
    expect(made.text).toContain(`"filter":${filter}`);
    expect((await client.patch(path, { description: 'x' })).text).toContain(`"filter":${filter}`);

    await client.patch(path, '{"filter": {"manifest": 9007199254740993}}');
    const outcomesFor = async (manifest: string) => {
      const { json } = await client.post('/events', markEventText(org, manifest));
      const { outcomes } = (await client.get(`/events/${json.id}`)).json;
      return outcomes.find((each) => each.endpoint_id === made.json.id);
    };
    expect(await outcomesFor('9007199254740993')).toMatchObject({ outcome: 'pending' });
    expect(await outcomesFor('9007199254740992')).toMatchObject({
      outcome: 'filtered',
      filtered_by: { found: [{ path: 'manifest', value: '9007199254740992' }] },
    });
    expect((await client.patch(path, { filter: null })).json.filter).toBeNull();
  });

  test('may have its conditions in another order when its call is repeated', async () => {
    const { org, endpoint, client } = await setUp('kennmarq', { environment: 'test' });
    const create = (filter: object) =>
      client.call(
        'POST',
        `/organizations/${org}/endpoints`,
        { url: endpoint.url, filter },
        { 'idempotency-key': 'one' },
      );
    const { json } = await create({ kind: 'clip', bytes: { $gt: 1, $lt: 9 } });
    await client.patch(`/endpoints/${json.id}`, { filter: { kind: 'picture' } });

    const repeat = await create({ bytes: { $lt: 9, $gt: 1 }, kind: 'clip' });
    expect(repeat.json).toMatchObject({ id: json.id, filter: { kind: 'picture' } });
    expectProblem(await create({ kind: 'clip' }), 409, 'idempotency_conflict', 'Idempotency-Key');
  });

  test('that is faulty gets 422 with the spot', async () => {
    const { client, path } = await setUp('kennmarq');
    const answer = await client.patch(path, { filter: { $or: [{ a: 1 }, { b: { $like: 'x' } }] } });
    expectProblem(answer, 422, 'invalid_request', 'filter');
    expect(answer.json.detail).toContain('filter.$or[1].b.$like: ');
    for (const filter of [[], 5, 'kind']) {
      expectProblem(await client.patch(path, { filter }), 422, 'invalid_request', 'filter');
    }
  });

  test('comes after the types and before a pause, and is told as it was at that moment', async () => {
    const { organization, client, path, outcomeOf } = await setUp('kennmarq', {
      event_types: ['mark.completed'],
      filter: { kind: 'clip', bytes: { $gte: 100 } },
    });
    await client.post(`${path}/pause`);
    const otherType = await world.publish(organization, { type: 'mark.failed' });
    const small = await world.publish(organization, mark({ kind: 'clip', bytes: 99 }));
    const large = await world.publish(organization, mark({ kind: 'clip', bytes: 100 }));
    await client.patch(path, { filter: { $or: [{ mode: 'cloud' }, { kind: 'picture' }] } });
    const later = await world.publish(organization, mark({ kind: 'clip' }));

    expect(await outcomeOf(otherType)).toMatchObject({ outcome: 'not_subscribed' });
    expect(await outcomeOf(large)).toMatchObject({ outcome: 'paused', filtered_by: null });
    expect((await outcomeOf(small)).filtered_by).toEqual({
      channels: null,
      condition: { bytes: { $gte: 100 } },
      found: [{ path: 'bytes', value: '99' }],
    });
    expect((await outcomeOf(later)).filtered_by.found).toEqual([
      { path: 'mode', value: null },
      { path: 'kind', value: '"clip"' },
    ]);
  });

  test('cannot see a field that may not leave', async () => {
    const { organization, outcomeOf } = await setUp('kennmarq', { filter: { cost: 5 } });
    expect(await outcomeOf(await world.publish(organization, mark({ cost: 5 })))).toMatchObject({
      outcome: 'filtered',
      filtered_by: { found: [{ path: 'cost', value: null }] },
    });
  });

  test('holds for batches and summaries, and what it holds back uses no quota', async () => {
    const filter = { bot_score: { $gt: 90 } };
    const { organization, endpoint } = await setUp('korzen', { mode: 'batch', filter });
    const summary = await world.addEndpoint(organization, { mode: 'summary', filter });
    await world.publishMany(organization, 3, verdict({ bot_score: 90 }));
    await world.publish(organization, verdict({ bot_score: 91 }));
    const counts = await world.ctx.db.summaryCount.findMany({ where: { endpointId: summary.id } });
    await world.work(5);

    expect(counts).toMatchObject([{ type: 'bot', count: 1 }]);
    expect(JSON.stringify(endpoint.bodies()).match(/"bot_score":\d+/g)).toEqual(['"bot_score":91']);
    const where = { organizationId: organization.id };
    expect(await world.ctx.db.quotaUsage.findMany({ where })).toMatchObject([{ used: 1 }]);
  });

  test('is tried on the last 100 events of the chosen types', async () => {
    const { organization, org, client } = await setUp('kennmarq', { environment: 'test' });
    await world.publish(organization, { type: 'mark.failed', ...mark({ kind: 'clip' }) });
    await world.publishMany(organization, 5, mark({ kind: 'clip' }));
    await world.publishMany(organization, 98, { channels: ['eu'] });
    await world.publish(organization, mark({ kind: 'clip' }), 'test');
    const preview = async (body: object) =>
      (await client.post(`/organizations/${org}/filter-preview`, body)).json;

    const filter = { kind: 'clip' };
    expect(await preview({ filter })).toEqual({ tried: 100, passed: 2, doubts: [] });
    expect(await preview({ filter, event_types: ['mark.failed'] })).toEqual({
      tried: 1,
      passed: 1,
      doubts: [],
    });
    expect(await preview({ channels: ['eu'] })).toEqual({ tried: 100, passed: 98, doubts: [] });
  });

  test('is held against what the types say of their fields', async () => {
    const { org, client } = await setUp('kennmarq');
    const filter = {
      'data.kind': 'picture',
      bytes: { $gte: '100' },
      $or: [{ mark_id: 7 }, { mark_id: { $ne: null } }],
    };
    const { json } = await client.post(`/organizations/${org}/filter-preview`, { filter });
    expect(json.doubts).toEqual([
      { path: 'data.kind', reason: 'unknown_field' },
      { path: 'bytes', reason: 'needs_number' },
      { path: 'mark_id', reason: 'needs_string' },
    ]);
  });
});

describe('channels', () => {
  test('let through only the events that share one', async () => {
    const { organization, org, client, path, outcomeOf } = await setUp('kennmarq', {
      channels: [' us', 'eu', 'eu'],
    });
    const open = await world.addEndpoint(organization);
    const events = [['asia', 'eu'], ['asia'], undefined].map((channels) =>
      markEvent(org, { channels }),
    );
    const { results } = (await client.post('/events/bulk', { events })).json;
    expect((await client.patch(path, { channels: null })).json.channels).toBeNull();
    await world.work();

    const held = { outcome: 'filtered', filtered_by: { channels: ['eu', 'us'], condition: null } };
    const outcomes = await Promise.all(results.map(({ id }) => outcomeOf(id)));
    expect(outcomes).toMatchObject([{ outcome: 'delivered' }, held, held]);
    expect(open.bodies()).toHaveLength(3);
    expect((await client.get(`/events/${results[0].id}`)).json.channels).toEqual(['asia', 'eu']);
  });

  test('are part of what an idempotency key stands for, in any order', async () => {
    const { org, client } = await setUp('kennmarq', { environment: 'test' });
    const publish = (channels: unknown) =>
      client.post('/events', markEvent(org, { channels, idempotency_key: 'k' }));

    const { json } = await publish(['a', 'b']);
    expect((await publish(['b', 'a'])).json).toEqual(json);
    expectProblem(await publish(['a']), 409, 'idempotency_conflict');
    for (const faulty of ['a', ['a,b'], [''], [...'abcdefghijk']]) {
      expectProblem(await publish(faulty), 422, 'invalid_request', 'channels');
    }
  });
});

test('Replay sends what a wider filter lets through, and Erase leaves no value', async () => {
  const { organization, org, endpoint, client, path, outcomeOf } = await setUp('kennmarq', {
    filter: { kind: 'picture' },
  });
  const clip = await world.publish(organization, mark({ kind: 'clip' }));
  const sound = await world.publish(organization, mark({ kind: 'a-private-sound' }));
  await client.patch(path, { filter: { kind: { $in: ['picture', 'clip'] } } });
  expect((await client.post(`${path}/replay`, { ids: [clip, sound] })).json.count).toBe(1);
  await world.work();
  expect(endpoint.bodies()).toMatchObject([{ id: clip }]);
  expect(await outcomeOf(clip)).toMatchObject({ outcome: 'delivered', filtered_by: null });

  const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
  await eraseEvents(ctx, world.key('kennmarq'), { organization: org, ids: [sound] });
  await world.work();
  expect(await outcomeOf(sound)).toMatchObject({
    outcome: 'filtered',
    filtered_by: { condition: { kind: 'picture' }, found: null },
  });
  expect((await dumpDatabase(world.ctx.db)).join()).not.toContain('a-private-sound');
});

describe('Recover', () => {
  test('counts and sends only what passes today, however far down that is', async () => {
    const { organization, endpoint, client, path } = await setUp('kennmarq');
    const wanted = { ...mark({ kind: 'clip' }), channels: ['eu'] };
    await world.publishMany(organization, 2, { channels: ['eu'] });
    const cancelled = await world.publish(organization, wanted);
    await client.post(`${path}/pause`);
    const [unwanted] = await world.publishMany(organization, 1001, { channels: ['eu'] });
    await world.publish(organization, mark({ kind: 'clip' }));
    const unsent = await world.publish(organization, wanted);
    await client.patch(path, { filter: { kind: 'clip' }, channels: ['eu'] });
    world.clock.advance(600);
    const later = await world.publish(organization, wanted);

    expect((await client.post(`${path}/resume`)).json.missed.count).toBe(3);
    expect((await client.post(`${path}/recover`)).json.count).toBe(3);
    await world.work();
    const arrived = endpoint.bodies().map(({ id }) => id);
    expect(arrived.sort()).toEqual([cancelled, unsent, later]);
    expect((await client.get(path)).json.missed).toBeNull();

    const event = await getEvent(world.ctx, systemActor, unwanted);
    expect(event.filteredNow).toEqual([endpoint.id]);
    expect(remedyForOutcome(event.outcomes[0], event.type, true)).toBe('changeFilterFirst');
  });
});
