import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '@/sdk/src/client';
import { sharedWorld } from '../support/world';
import { PATIENCE, relay, startBackend } from './backend';

const world = sharedWorld();

describe('publish', () => {
  test('holds events for a second, and sends them together with their own times', async () => {
    const { client, proxy, event, stored } = await startBackend(world);
    const before = { clock: performance.now(), time: Date.now() };
    const earlier = new Date(before.time - 3_600_000);
    expect(client.publish(event('a'))).toBeUndefined();
    client.publish({ ...event('b'), at: earlier });
    const after = Date.now();

    await expect.poll(stored, PATIENCE).toHaveLength(2);
    expect(proxy.requests).toHaveLength(1);
    expect(proxy.requests[0].at - before.clock).toBeGreaterThan(990);
    const [older, newer] = (await stored()).map(({ at }) => at.getTime()).sort();
    expect(older).toBe(earlier.getTime());
    expect(newer).toBeGreaterThanOrEqual(before.time);
    expect(newer).toBeLessThanOrEqual(after);
  });

  test('is not overtaken by publishAndWait with the same ordering key', async () => {
    const { client, proxy, event } = await startBackend(world, { holdMs: 10_000 });
    client.publish({ ...event('created'), ordering_key: 'invoice 1' });
    await client.publishAndWait(
      { ...event('other'), ordering_key: 'invoice 2' },
      { timeoutMs: PATIENCE.timeout },
    );
    await client.publishAndWait(
      { ...event('paid'), ordering_key: 'invoice 1' },
      { timeoutMs: PATIENCE.timeout },
    );
    const marks = proxy.requests.flatMap(({ events }) => events.map(({ data }) => data));
    expect(marks).toEqual(['other', 'created', 'paid'].map((id) => ({ mark_id: id })));
  });

  test('does not start the wait anew for each event', async () => {
    const { client, proxy, event } = await startBackend(world, { holdMs: 300 });
    const trickle = setInterval(() => client.publish(event('a')), 5);
    await expect.poll(() => proxy.requests.length, PATIENCE).toBeGreaterThan(0);
    clearInterval(trickle);
    await client.close();
    expect(proxy.requests[0].events.length).toBeLessThan(100);
  });

  test('gets data to the receiver as it was at the call, and JSON text exactly', async () => {
    const { client, organization, event } = await startBackend(world);
    const { receiver } = await world.addEndpoint(organization);
    const changing = event('a');
    client.publish(changing);
    changing.data.mark_id = 'changed';
    const data = '{"mark_id":"ñ😊\ud800","manifest":{"b":1.10,"2":9007199254740993}}';
    client.publish({ ...event('b'), data });
    await client.close();
    await world.work();

    const bodies = receiver.requests.map(({ body }) => body.toString()).join();
    expect(bodies).toContain('"data":{"mark_id":"a"}');
    expect(bodies).toContain(`"data":${data.replace('\ud800', '\\ud800')}`);
  });

  test('makes one event of a repeated key, and two of the same data without one', async () => {
    const { client, event, storedMarks } = await startBackend(world);
    const keyed = { ...event('keyed'), idempotency_key: 'once' };
    for (const one of [keyed, keyed, event('plain'), event('plain')]) client.publish(one);
    await client.close();
    expect(await storedMarks()).toEqual(['keyed', 'plain', 'plain']);
  });

  test('gives up an event that reuses a key, and says why', async () => {
    const { client, event, storedMarks, givenUp } = await startBackend(world);
    const keyed = (mark: string) => ({ ...event(mark), idempotency_key: 'once' });
    await client.publishAndWait(keyed('first'));

    const conflict = { code: 'idempotency_conflict' };
    await expect(client.publishAndWait(keyed('second'))).rejects.toMatchObject(conflict);
    client.publish(keyed('third'));
    client.publish(event('other'));
    await client.close();
    expect(givenUp).toMatchObject([{ event: { data: '{"mark_id":"third"}' }, ...conflict }]);
    expect(await storedMarks()).toEqual(['first', 'other']);
  });
});

describe('bad input', () => {
  const cycle = { mark_id: 'a', self: {} };
  cycle.self = cycle;
  const ownCause = new Error('unreadable');
  ownCause.cause = ownCause;
  const unreadable = {
    get mark_id() {
      throw ownCause;
    },
  };
  const deep = `{"mark_id":"a","manifest":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;

  test.each([
    ['a cycle', { data: cycle }, 'invalid_event', /circular/],
    ['a BigInt', { data: { bytes: 1n } }, 'invalid_event', /BigInt/],
    ['a getter that throws', { data: unreadable }, 'invalid_event', /unreadable/],
    ['no data', { data: undefined }, 'invalid_event', /data must be an object/],
    ['broken JSON text', { data: '{"mark_id":' }, 'invalid_event', /JSON/],
    ['an invalid date', { at: new Date(NaN) }, 'invalid_event', /at must be/],
    ['a number as time', { at: 1798761600 }, 'invalid_event', /at must be/],
    ['a toJSON of its own', { type: 'x', toJSON: () => 'text' }, 'unknown_type', /no such/],
    ['a misspelt member', { idempotencyKey: 'k' }, 'invalid_request', /idempotencyKey/],
    ['an unknown type', { type: 'mark.done' }, 'unknown_type', /mark.completed/],
    ['an unknown organization', { organization: 'x' }, 'unknown_organization', /Create it/],
    ['data against the schema', { data: {} }, 'invalid_data', /mark_id/],
    ['data that is too deep', { data: deep }, 'invalid_data', /levels/],
    ['300 KB', { data: { manifest: 'x'.repeat(300_000) } }, 'too_large', /256 KiB/],
    ['9 MB', { data: { manifest: 'x'.repeat(9_000_000) } }, 'too_large', /256 KiB/],
  ])('%s is reported, and harms no other event', async (_name, change, code, message) => {
    const { client, event, givenUp, storedMarks } = await startBackend(world);
    for (const one of [event('a'), { ...event('bad'), ...change }, event('b')]) client.publish(one);
    await client.close();

    expect(givenUp.map((one) => one.code)).toEqual([code]);
    expect(givenUp[0].message).toMatch(message);
    expect(await storedMarks()).toEqual(['a', 'b']);
  });

  test('anything at all is reported once, and never thrown', async () => {
    const { client, event, givenUp } = await startBackend(world);
    const anything = fc.anything({ withBigInt: true, withDate: true, withNullPrototype: true });
    const values = fc.sample(anything, { seed: 1, numRuns: 100 });
    for (const value of values) {
      client.publish(value);
      client.publish({ ...event('a'), type: value });
    }
    await client.close();
    expect(givenUp).toHaveLength(200);
  });

  test('a callback that throws stops nothing', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const onGiveUp = () => {
      throw new Error('The disk is full.');
    };
    const { client, event, storedMarks } = await startBackend(world, { onGiveUp });
    for (const one of [null, { ...event('bad'), type: 'x' }, event('a')]) client.publish(one);
    await client.close();

    expect(await storedMarks()).toEqual(['a']);
    expect(logged).toHaveBeenCalledTimes(2);
  });

  test('a wrong key is reported with each event', async () => {
    const { client, event, givenUp } = await startBackend(world, { key: 'wrong' });
    client.publish(event('a'));
    client.publish(event('b'));
    await client.close();
    expect(givenUp.map(({ code }) => code)).toEqual(['unauthorized', 'unauthorized']);
  });

  test.each([
    [{ url: undefined }, /url must/],
    [{ url: 'localhost:3000' }, /url must/],
    [{ key: '' }, /key must/],
    [{ holdMs: 10_001 }, /holdMs must/],
    [{ maxBufferBytes: 0 }, /maxBufferBytes must/],
  ])('the setting %j is refused at once', (change, message) => {
    expect(() => createClient({ url: 'http://127.0.0.1', key: 'k', ...change })).toThrow(message);
  });

  test('a URL and a key work as they are pasted', async () => {
    const { api, key, event } = await startBackend(world);
    const client = createClient({ url: ` ${api.url}/api/v1/ `, key: `${key}\n` });
    expect(await client.publishAndWait(event('a'))).toEqual({ id: expect.stringMatching(/^evt_/) });
  });
});

describe('requests', () => {
  test('hold up to 1,000 events', async () => {
    const { client, proxy, event, stored } = await startBackend(world);
    for (let index = 0; index < 2100; index += 1) client.publish(event(`m${index}`));
    await client.close();
    expect(proxy.requests.map(({ events }) => events.length)).toEqual([1000, 1000, 100]);
    expect(await stored()).toHaveLength(2100);
  });

  test('stay under a megabyte, whatever is published', async () => {
    const { client, proxy, event, stored } = await startBackend(world);
    const manifest = '語'.repeat(80_000);
    for (let index = 0; index < 10; index += 1) client.publish(event('a', { manifest }));
    client.publish(event('huge', { manifest: manifest.repeat(10) }));
    await client.close();

    expect(await stored()).toHaveLength(10);
    for (const { body } of proxy.requests) expect(Buffer.byteLength(body)).toBeLessThan(1e6);
  });

  test('shrink to what a proxy takes', async () => {
    const { client, proxy, event, givenUp, stored } = await startBackend(world);
    proxy.handle = (passage) =>
      passage.body.length > 2000 ? passage.response.writeHead(413).end('<html>') : relay(passage);
    client.publish(event('large', { manifest: 'x'.repeat(2000) }));
    for (let index = 0; index < 40; index += 1) client.publish(event(`m${index}`));
    await client.close();

    expect(await stored()).toHaveLength(40);
    expect(givenUp).toMatchObject([{ code: 'too_large' }]);
  });
});
