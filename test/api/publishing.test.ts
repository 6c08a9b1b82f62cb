import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { expectProblem, idsOf, markEvent, markEventText, sharedApi } from './fixture';

const { world, api, addCustomer } = sharedApi();

const publish = (event: unknown) => api.kennmarq.post('/events', event);
const eventIdsOf = async (org: string) =>
  idsOf(await api.kennmarq.get(`/events?organization=${org}`));

describe('an event', () => {
  test('is stored when the 202 comes, without the members that may not leave', async () => {
    const { org, endpoint } = await addCustomer();
    const publisher = await api.client('kennmarq', 'live', 'publish');
    const data = { mark_id: 'mark_7', picture_hash: 'private' };
    const answer = await publisher.post('/events', markEvent(org, { data }));

    expect(answer.status).toBe(202);
    expect(answer.json).toEqual({ id: expect.stringMatching(/^evt_[A-Za-z0-9]{22}$/) });
    const stored = await world.ctx.db.event.findFirstOrThrow({ where: answer.json });
    expect(stored.data).toBe('{"mark_id":"mark_7"}');

    await world.work();
    expect(endpoint.bodies()).toMatchObject([{ id: answer.json.id, livemode: true }]);
  });

  test.each([
    '{"b":1,"2":0,"f":1.10,"e":1e400,"n":9007199254740993}',
    '"a\\u0000b"',
    '"ñ😊\u2028 \\ud800 <script>"',
    '{"__proto__":{"a":-0},"twice":1,"twice":2}',
  ])('keeps %s exactly, on the wire and in every answer', async (value) => {
    const { org, endpoint } = await addCustomer();
    const { id } = (await publish(markEventText(org, value))).json;
    await world.work();

    const member = `"manifest":${value}}`;
    const sent = endpoint.receiver.requests[0]!.body.toString();
    const event = await api.kennmarq.get(`/events/${id}`);
    const delivery = await api.kennmarq.get(`/deliveries/${event.json.outcomes[0].delivery_id}`);
    expect(sent).toContain(member);
    expect(event.text).toContain(member);
    expect((await api.kennmarq.get(`/events?organization=${org}`)).text).toContain(member);
    expect(delivery.json.body).toBe(sent);
  });

  test.each([
    ['2027-03-01T13:00:00.250+02:00', '2027-03-01T11:00:00.250Z'],
    ['2027-03-01t11:00:00.123456789z', '2027-03-01T11:00:00.123Z'],
    ['2027-03-01 12:05:00Z', '2027-03-01T12:05:00.000Z'],
    ['2027-03-01T06:30:00-0530', '2027-03-01T12:00:00.000Z'],
    ['2027-03-01T12:00+01:00[Europe/Amsterdam]', '2027-03-01T11:00:00.000Z'],
    ['2027-03-01T11:00Z[UTC]', '2027-03-01T11:00:00.000Z'],
    ['2027-03-01T12:00:00.1234567+01:00', '2027-03-01T11:00:00.123Z'],
    ['2027-03-01 12:00:00.123456+01', '2027-03-01T11:00:00.123Z'],
    ['2027-03-01 12:00:00.5 +0100 CET m=+0.000012', '2027-03-01T11:00:00.500Z'],
    ['2027-03-01 16:45:00 +0545 +0545', '2027-03-01T11:00:00.000Z'],
    ['2027-03-01 06:00:00 -0500', '2027-03-01T11:00:00.000Z'],
    ['2027-03-01 11:00:00 UTC', '2027-03-01T11:00:00.000Z'],
    ['Mon, 1 Mar 2027 12:00:00 +0100', '2027-03-01T11:00:00.000Z'],
    ['Mon, 01 Mar 2027 11:00:00 GMT', '2027-03-01T11:00:00.000Z'],
    ['20270301T110000,25Z', '2027-03-01T11:00:00.250Z'],
    [null, '2027-03-01T12:00:00.000Z'],
  ])('with the time %s happened at %s', async (at, expected) => {
    const { org } = await addCustomer();
    const { id } = (await publish(markEvent(org, { at }))).json;
    expect((await api.kennmarq.get(`/events/${id}`)).json.at).toBe(expected);
  });

  test('may come from a file with a byte order mark, under the Content-Type of curl', async () => {
    const { org } = await addCustomer();
    const text = `\uFEFF${JSON.stringify(markEvent(org), null, '\t')}\n`.replaceAll('\n', '\r\n');
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const { json } = await api.kennmarq.call('POST', '/events', text, headers);
    expect((await api.kennmarq.get(`/events/${json.id}`)).text).toContain('{"mark_id":"mark_1"}');
  });

  test('may be packed, if the request says so', async () => {
    const { externalId } = await world.addOrganization('kennmarq');
    const packed = gzipSync(JSON.stringify(markEvent(externalId)));
    const publishPacked = (body: Buffer) =>
      api.kennmarq.call('POST', '/events', body, { 'content-encoding': 'gzip' });

    const { json } = await publishPacked(packed);
    expectProblem(await publishPacked(packed.subarray(0, -9)), 400, 'invalid_json');
    expect((await publish(packed)).json.detail).toContain('Content-Encoding: gzip');
    expect(await eventIdsOf(externalId)).toEqual([json.id]);
  });
});

describe('a refused event', () => {
  test.each([
    [{ organization: 'nobody' }, 'unknown_organization', 'organization', 'Create it first'],
    [{ organization: 'a\0b' }, 'unknown_organization', 'organization', '1 to 128 of'],
    [{ organization: ' acme ' }, 'unknown_organization', 'organization', '1 to 128 of'],
    [{ organization: 42 }, 'invalid_request', 'organization', 'expected string'],
    [{ type: 'mark.done' }, 'unknown_type', 'type', 'mark.completed, mark.failed'],
    [{ type: 'a\0b' }, 'unknown_type', 'type', 'no such event type'],
    [{ type: undefined }, 'invalid_request', 'type', 'type: is missing'],
    [{ data: [] }, 'invalid_request', 'data', 'must be a JSON object'],
    [{ data: '{}' }, 'invalid_request', 'data', 'must be a JSON object'],
    [{ data: {} }, 'invalid_data', 'data', 'mark_id'],
    [{ at: '2027-03-01T12:05:01Z' }, 'invalid_request', 'at', '5 minutes ahead'],
    [{ at: '2027-03-01T12:00:00' }, 'invalid_request', 'at', 'such as 2027-01-01T12:00:00Z'],
    [{ at: '2027-02-30T12:00:00Z' }, 'invalid_request', 'at', 'such as 2027-01-01T12:00:00Z'],
    [{ at: '2027-03-01 06:00:00 CST' }, 'invalid_request', 'at', 'with Z or an offset'],
    [{ at: '2027-03-01 12:00:00 GMT +0100' }, 'invalid_request', 'at', 'with Z or an offset'],
    [{ at: '01/02/2027 12:00:00 +01:00' }, 'invalid_request', 'at', 'such as 2027-01-01T'],
    [{ at: 1798761600 }, 'invalid_request', 'at', 'such as 2027-01-01T12:00:00Z'],
    [{ idempotency_key: 'a\0b' }, 'invalid_request', 'idempotency_key', 'NUL'],
    [{ idempotencyKey: 'k' }, 'invalid_request', 'idempotencyKey', 'is not a known field'],
  ])('with %j gets %s', async (change, code, field, words) => {
    const { org } = await addCustomer();
    const answer = await publish(markEvent(org, change));

    expectProblem(answer, 422, code, field);
    expect(answer.json.detail).toContain(words);
    expect(await eventIdsOf(org)).toEqual([]);
  });

  test.each([
    ['nothing', ''],
    ['half an object', '{"organization":'],
    ['Latin-1', Buffer.from('{"organization":"é"}', 'latin1')],
  ])('that is %s gets invalid_json', async (_name, body) => {
    expectProblem(await publish(body), 400, 'invalid_json');
  });

  test('that is not JSON is told where, without a quote of its data', async () => {
    expect((await publish('{"a":1,}')).json.detail).toContain('position 7');
    expect((await publish('{"data":{"iban":NL91ABNA0417164300}}')).text).not.toContain('NL91');
  });

  test('leaves a note for a read key, and for each event of a bulk that is too long', async () => {
    const event = markEvent('noted', { data: { mark_id: 'mark_noted' } });
    const reader = await api.client('kennmarq', 'live', 'read');
    expectProblem(await reader.post('/events', event), 403, 'forbidden');
    expectProblem(await reader.post('/events/bulk', '{'), 403, 'forbidden');
    await api.kennmarq.post('/events/bulk', { events: [...Array(1000).fill({}), event] });

    const where = { refs: { has: 'mark_noted' } };
    const notes = await world.ctx.db.refusedPublish.findMany({ where, orderBy: { id: 'asc' } });
    expect(notes.map((note) => note.code)).toEqual(['forbidden', 'too_large']);
  });

  test('leaves a note with its reference, and none of its data', async () => {
    await publish(markEvent('ghost', { data: { mark_id: 'mark_lost', manifest: 'private' } }));
    const notes = await world.ctx.db.refusedPublish.findMany({ where: { organization: 'ghost' } });
    expect(notes).toMatchObject([{ code: 'unknown_organization', refs: ['mark_lost'] }]);
    expect(JSON.stringify(notes.map((note) => ({ ...note, id: 0 })))).not.toContain('private');
  });
});

describe('an idempotency key', () => {
  test('gives the first id and no second event, also to concurrent requests', async () => {
    const { org, endpoint } = await addCustomer();
    const event = markEvent(org, { idempotency_key: 'once' });
    const answers = await Promise.all(Array.from({ length: 20 }, () => publish(event)));
    const later = await publish({ ...event, at: '2027-03-01T11:00:00Z' });
    await world.work();

    const ids = await eventIdsOf(org);
    expect(ids).toHaveLength(1);
    for (const { status, json } of [...answers, later]) {
      expect([status, json.id]).toEqual([202, ids[0]]);
    }
    expect(endpoint.bodies()).toMatchObject([{ data: { mark_id: 'mark_1' } }]);
  });

  test('is refused for another type or other data, singly and in a bulk', async () => {
    const { org } = await addCustomer();
    const event = markEvent(org, { idempotency_key: 'once' });
    const { id } = (await publish(event)).json;
    const others = [
      { ...event, data: { mark_id: 'another' } },
      { ...event, type: 'mark.failed' },
    ];

    for (const other of others) {
      const answer = await publish(other);
      expectProblem(answer, 409, 'idempotency_conflict', 'idempotency_key');
      expect(answer.json.detail).toContain(id);
    }
    const twice = [event, ...others].map((one) => ({ ...one, idempotency_key: 'new' }));
    const { json } = await api.kennmarq.post('/events/bulk', { events: [others[0], ...twice] });

    const conflict = { error: { code: 'idempotency_conflict', message: expect.any(String) } };
    expect(json.results).toEqual([conflict, { id: expect.any(String) }, conflict, conflict]);
    expect(await eventIdsOf(org)).toEqual([json.results[1].id, id]);
  });

  test.each([
    ['{"a":1,"b":[1.50,"é"]}', '{ "b": [15e-1, "\\u00e9"], "a": 1.0 }', 202],
    ['[0,100]', '[-0.0,1E+2]', 202],
    ['9007199254740993', '9007199254740992', 409],
    ['[1,2]', '[2,1]', 409],
    ['1', '"1"', 409],
    ['0.1', '-0.1', 409],
  ])('answers %s, and then %s, with %i', async (first, second, status) => {
    const { externalId } = await world.addOrganization('kennmarq');
    const keyed = (value: string) =>
      markEventText(externalId, value).replace('{', '{"idempotency_key":"k",');
    await publish(keyed(first));
    expect((await publish(keyed(second))).status).toBe(status);
  });

  test('may come as a header, plain or quoted, which must agree with the member', async () => {
    const { externalId: org } = await world.addOrganization('kennmarq');
    const withHeader = (key: string, event: object = markEvent(org)) =>
      api.kennmarq.call('POST', '/events', event, {
        'idempotency-key': Buffer.from(key).toString('latin1'),
      });
    const keyed = markEvent(org, { idempotency_key: 'clé' });

    const { json } = await withHeader('clé');
    expect((await withHeader('"clé"')).json).toEqual(json);
    expect((await publish(keyed)).json).toEqual(json);
    expect((await withHeader('clé', keyed)).json).toEqual(json);
    const other = markEvent(org, { type: 'mark.failed' });
    expectProblem(await withHeader('clé', other), 409, 'idempotency_conflict');
    expectProblem(await withHeader('other', keyed), 422, 'invalid_request', 'idempotency_key');
    expectProblem(await withHeader('k'.repeat(256)), 422, 'invalid_request', 'Idempotency-Key');
    expect(await eventIdsOf(org)).toEqual([json.id]);
  });

  test('in the header of a bulk lets the whole request be sent again', async () => {
    const { externalId: org } = await world.addOrganization('kennmarq');
    const events = [markEvent(org), markEvent(org), markEvent(org, { idempotency_key: 'own' })];
    const send = () =>
      api.kennmarq.call('POST', '/events/bulk', { events }, { 'idempotency-key': 'import-7' });

    const { results } = (await send()).json;
    expect((await send()).json.results).toEqual(results);
    expect((await publish(events[2])).json).toEqual(results[2]);
    expect(await eventIdsOf(org)).toHaveLength(3);
  });

  test('counts for one organization and environment', async () => {
    const [one, other] = [await addCustomer(), await addCustomer()];
    const tester = await api.client('kennmarq', 'test', 'publish');
    const answers = [
      await publish(markEvent(one.org, { idempotency_key: 'shared' })),
      await publish(markEvent(other.org, { idempotency_key: 'shared' })),
      await tester.post('/events', markEvent(one.org, { idempotency_key: 'shared' })),
    ];
    expect(new Set(answers.map(({ json }) => json.id)).size).toBe(3);
  });
});

describe('a bulk request', () => {
  test('answers in order, and a bad item harms no other', async () => {
    const { org } = await addCustomer();
    const keyed = markEvent(org, { idempotency_key: 'twice' });
    const events = [
      keyed,
      markEvent('nobody'),
      null,
      markEvent(org, { type: 'mark.done' }),
      markEvent(org, { data: { mark_id: 'x'.repeat(300_000) } }),
      markEvent(org, { data: { mark_id: 7 } }),
      keyed,
      markEvent(org),
    ];
    const { status, json } = await api.kennmarq.post('/events/bulk', { events });

    const [second, first, ...others] = await eventIdsOf(org);
    const error = (code: string) => ({ error: { code, message: expect.any(String) } });
    expect([status, others]).toEqual([200, []]);
    expect(json.results).toEqual([
      { id: first },
      error('unknown_organization'),
      error('invalid_request'),
      error('unknown_type'),
      error('too_large'),
      error('invalid_data'),
      { id: first },
      { id: second },
    ]);
  });

  test.each([
    '{"events":[EVENT,]}',
    '{"events":[EVENT,{"a":tru}]}',
    '{"events":[EVENT EVENT]}',
    '{"events":[EVENT:EVENT]}',
    '{"events":[EVENT] [EVENT]}',
    '{"events":[EVENT}}',
    '{"events":[EVENT,"',
    '{"events":[EVENT]}{"events":[EVENT]}',
  ])('stores nothing of %s', async (shape) => {
    const { externalId: org } = await world.addOrganization('kennmarq');
    const body = shape.replaceAll('EVENT', JSON.stringify(markEvent(org)));
    expectProblem(await api.kennmarq.post('/events/bulk', body), 400, 'invalid_json');
    expect(await eventIdsOf(org)).toEqual([]);
  });

  test('may be empty, but needs its envelope', async () => {
    expect((await api.kennmarq.post('/events/bulk', { events: [] })).json).toEqual({ results: [] });
    expectProblem(await api.kennmarq.post('/events/bulk', []), 422, 'invalid_request');
    const twice = '{"events":[{}],"events":[{}]}';
    expectProblem(await api.kennmarq.post('/events/bulk', twice), 422, 'invalid_request', 'events');
    expectProblem(await api.kennmarq.post('/events/bulk', {}), 422, 'invalid_request', 'events');
  });
});
