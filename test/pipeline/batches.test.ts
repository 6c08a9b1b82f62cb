import { describe, expect, it } from 'vitest';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { publishEvent } from '@/lib/publishing/publish-events';
import { DAY, holdNextRequest, KORZEN_DELAYS, pipelineWorld, tally } from './fixture';

const world = pipelineWorld();

const sizesOf = (bodies) => bodies.map(({ decisions }) => decisions.length);
const decision = (id: string, more = {}) => ({ data: { request_id: id, class: 'bot', ...more } });

/** A batch endpoint whose first batch, of one event, awaits a retry. */
async function failing() {
  const made = await world.setUp('korzen');
  made.answerWith(500);
  await world.publish(made.organization);
  await world.work(1);
  return made;
}

describe('a batch', () => {
  it('goes out a second after its first event, in the documented body, oldest first', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    await world.publish(organization, decision('b', { rule: 'must never leave' }));
    await world.work(0.25);
    await world.publish(organization, decision('c'));
    await world.publish(organization, { ...decision('a'), at: '2027-03-01T12:59:59+01:00' });
    await world.work(0.749);
    expect(receiver.requests).toEqual([]);
    await world.work(0.001);

    const [{ id }] = await world.deliveriesOf(endpoint);
    expect(id).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
    expect(receiver.requests[0].body.toString()).toBe(
      `{"type":"decisions","id":"${id}","decisions":[` +
        '{"at":"2027-03-01T11:59:59.000Z","request_id":"a","class":"bot"},' +
        '{"at":"2027-03-01T12:00:00.000Z","request_id":"b","class":"bot"},' +
        '{"at":"2027-03-01T12:00:00.250Z","request_id":"c","class":"bot"}],"dropped":0}',
    );
    expect(receiver.requests[0].headers).toMatchObject({
      'user-agent': 'Korzen-Webhooks/1',
      'korzen-event-id': id,
      'korzen-event-type': 'decisions',
    });
  });

  it('keeps every digit, the order of members and every string', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    const exact = String.raw`"request_id":"a\u0000b","class":"bot","reasons":{"b":1,"2":0,"f":1.10,"e":1e400,"n":9007199254740993,"s":"\ud800"}`;
    const body = `{"organization":"${organization.externalId}","type":"bot","data":{${exact}}}`;
    await publishEvent(world.ctx, world.key('korzen'), body);
    await world.work(1);

    const [delivery] = await world.deliveriesOf(endpoint);
    expect(receiver.requests[0].body.toString()).toContain(exact);
    expect(delivery.body).toBe(receiver.requests[0].body.toString());
  });

  it('goes out at once when full, and the 101st event starts the next', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    const ids = await world.publishMany(organization, 101);
    await world.work();
    expect(sizesOf(endpoint.bodies())).toEqual([100]);
    expect(await world.outcomesAt(endpoint, ids.slice(-2))).toEqual(['delivered', 'waiting']);

    await world.work(1);
    expect(sizesOf(endpoint.bodies())).toEqual([100, 1]);
    expect(endpoint.bodies().map(({ dropped }) => dropped)).toEqual([0, 0]);
  });

  it('holds at most 1 MiB, counted in bytes', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    await world.publishMany(organization, 13, decision('r', { reasons: 'é'.repeat(100_000) }));
    await world.work(1);

    expect(sizesOf(endpoint.bodies()).sort()).toEqual([3, 5, 5]);
    for (const { body } of receiver.requests) expect(body.length).toBeLessThanOrEqual(1024 * 1024);
  });

  it('drops nothing for a healthy endpoint, however far behind', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    await world.publishMany(organization, 1550);
    await world.work(1);

    const sent = endpoint.bodies().flatMap(({ decisions }) => decisions);
    expect(new Set(sent.map((item) => item.request_id)).size).toBe(1550);
    expect(tally(sizesOf(endpoint.bodies()))).toEqual({ 100: 15, 50: 1 });
  });

  it('grows behind a rate limit', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { rate_limit_per_minute: 6 });
    for (let second = 0; second < 11; second += 1) {
      await world.publish(organization);
      await world.work(1);
    }
    expect(sizesOf(endpoint.bodies())).toEqual([1, 10]);
  });
});

describe('while a batch endpoint is failing', () => {
  it('the first 100 new events wait, and later ones are dropped and reported once', async () => {
    const { organization, endpoint, answerWith } = await failing();
    const ids = [
      ...(await world.publishMany(organization, 60)),
      ...(await world.publishMany(organization, 47)),
    ];
    await world.work(30);

    expect(await world.deliveriesOf(endpoint)).toHaveLength(1);
    expect(tally(await world.outcomesAt(endpoint, ids.slice(0, 100)))).toEqual({ waiting: 100 });
    expect(tally(await world.outcomesAt(endpoint, ids.slice(100)))).toEqual({ backlog_full: 7 });
    expect((await world.call(getEndpoint, endpoint.id)).unreportedDropped).toBe(7);

    answerWith(200);
    await world.call(sendTest, endpoint.id, { event_type: 'bot' });
    await world.work();
    await world.publish(organization);
    await world.work(1);

    const afterwards = endpoint.bodies().slice(2);
    expect(sizesOf(afterwards)).toEqual([1, 1, 100, 1]);
    expect(afterwards.map(({ dropped }) => dropped)).toEqual([0, 0, 7, 0]);
    expect((await world.call(getEndpoint, endpoint.id)).unreportedDropped).toBe(0);
  });

  it('events that were waiting when it began are kept, beside the 100', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    await world.publish(organization);
    const held = holdNextRequest(receiver);
    const working = world.work(1);
    const answer = await held;
    const before = await world.publishMany(organization, 99);
    answer(500);
    await working;

    const after = await world.publishMany(organization, 101);
    await world.work(30);

    expect(tally(await world.outcomesAt(endpoint, [...before, ...after]))).toEqual({
      delivered: 199,
      backlog_full: 1,
    });
  });

  it('for a second time, 100 may wait again', async () => {
    const { organization, endpoint, answerWith } = await failing();
    await world.publishMany(organization, 100);
    answerWith(200);
    await world.work(30);
    answerWith(500);
    await world.publish(organization);
    await world.work(1);

    const ids = await world.publishMany(organization, 101);
    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ waiting: 100, backlog_full: 1 });
  });

  it('and no retry is left without a pause, the waiting events go out', async () => {
    const { organization, endpoint } = await failing();
    await world.workThrough(KORZEN_DELAYS.slice(0, -2));
    // The failure is now younger than an hour at the last attempt.
    await world.call(updateEndpoint, endpoint.id, { url: `${endpoint.url}/2` });
    await world.work();
    await world.publishMany(organization, 3);
    await world.work(1919);
    expect(await world.deliveriesOf(endpoint)).toHaveLength(1);
    await world.work(1);

    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { status: 'failed' },
      { status: 'pending', batchSize: 3, attemptCount: 1 },
    ]);
  });
});

describe('drops with nothing to send', () => {
  it('make no empty batch, and stay in view until a batch reports them', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { plan: 'trial' });
    await world.publishMany(organization, 1000);
    await world.work();
    await world.publishMany(organization, 4);
    await world.work(DAY);
    expect(endpoint.bodies()).toHaveLength(10);
    expect((await world.call(getEndpoint, endpoint.id)).unreportedDropped).toBe(4);

    await world.publishMany(organization, 200);
    await world.work();
    const reported = endpoint.bodies().map(({ dropped }) => dropped);
    expect(tally(reported)).toEqual({ 0: 11, 4: 1 });
  });
});
