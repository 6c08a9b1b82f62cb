import { describe, expect, it } from 'vitest';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { closeDueWindows } from '@/lib/delivery/summaries/close-due-windows';
import { HOUR, pipelineWorld } from './fixture';

const world = pipelineWorld({ products: { korzen: { plans: new Map([['small', 5]]) } } });

const on = (time: string) => `2027-03-01T${time}Z`;

async function workAt(time: string) {
  world.clock.set(on(time));
  await world.work();
}

async function summaryEndpoint(minutes = 15) {
  const made = await world.setUp('korzen', { mode: 'summary', summary_minutes: minutes });
  /** What the receiver has had, as `from to bots`, in the order of time. */
  const summaries = () =>
    made.endpoint
      .bodies()
      .filter(({ type }) => type === 'summary')
      .map(({ from, to, bot }) => `${from.slice(11, 19)} ${to.slice(11, 19)} ${bot}`)
      .sort();
  const publishAt = (time: string) => world.publish(made.organization, { at: on(time) });
  return { ...made, summaries, publishAt };
}

describe('a summary', () => {
  it('has the documented body, for the aligned window in which its endpoint was made', async () => {
    world.clock.set(on('12:07:30'));
    const { organization, endpoint, receiver } = await summaryEndpoint();
    const [eventId] = await world.publishMany(organization, 9);
    await world.publishMany(organization, 2, { type: 'bot_high' });
    await workAt('12:15:11.999');
    expect(receiver.requests).toEqual([]);
    await workAt('12:15:12');

    const [{ id }] = await world.deliveriesOf(endpoint);
    expect(receiver.requests.map(({ body }) => body.toString())).toEqual([
      `{"type":"summary","id":"${id}","from":"2027-03-01T12:00:00Z","to":"2027-03-01T12:15:00Z","bot":9,"bot_high":2}`,
    ]);
    expect((await world.call(getEvent, eventId)).outcomes).toMatchObject([
      { outcome: 'summarized', deliveryId: id },
    ]);
  });

  it("counts by the event's `at`, with `from` included and `to` not", async () => {
    const { summaries, publishAt } = await summaryEndpoint(5);
    world.clock.set(on('12:04:00'));
    for (const time of ['12:00:00', '12:04:59.999', '12:05:00']) await publishAt(time);
    await workAt('12:10:12');

    expect(summaries()).toEqual(['12:00:00 12:05:00 2', '12:05:00 12:10:00 1']);
  });

  it('waits 12 s for stragglers, and counts later ones in the earliest open window', async () => {
    const { summaries, publishAt } = await summaryEndpoint(5);
    await workAt('12:05:11');
    await publishAt('12:04:58');
    await workAt('12:05:12');
    await publishAt('12:04:59');
    await publishAt('03:00:00');
    await workAt('12:10:12');

    expect(summaries()).toEqual(['12:00:00 12:05:00 1', '12:05:00 12:10:00 2']);
  });

  it('counts only the chosen types, and still names each', async () => {
    const settings = { mode: 'summary', event_types: ['bot_high'] };
    const { organization, endpoint } = await world.setUp('korzen', settings);
    await world.publish(organization, { type: 'bot' });
    await world.publish(organization, { type: 'bot_high' });
    await workAt('12:15:12');

    expect(endpoint.bodies()).toMatchObject([{ bot: 0, bot_high: 1 }]);
  });

  it('counts events over the quota too', async () => {
    const { organization, summaries } = await summaryEndpoint(60);
    await world.addEndpoint(organization);
    await world.publishMany(organization, 8);
    await workAt('13:00:12');

    expect(summaries()).toEqual(['12:00:00 13:00:00 8']);
  });

  it('is made late, once and with zeros, for each window that two workers missed', async () => {
    const { organization, summaries } = await summaryEndpoint(5);
    world.clock.set(on('13:32:00'));
    await world.publish(organization);
    world.clock.set(on('15:00:12'));
    await Promise.all([closeDueWindows(await world.anotherProcess()), world.work()]);
    await world.work();

    expect(new Set(summaries()).size).toBe(36);
    expect(summaries()).toHaveLength(36);
    expect(summaries().filter((line) => !line.endsWith(' 0'))).toEqual(['13:30:00 13:35:00 1']);
  });

  it('is made while the endpoint is failing', async () => {
    const { endpoint, answerWith } = await summaryEndpoint(5);
    answerWith(500);
    await workAt('12:05:12');
    await workAt('12:10:12');

    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { attemptCount: 2 },
      { attemptCount: 1 },
    ]);
  });
});

describe('the open window', () => {
  it('is closed by a pause, and none is made until Resume', async () => {
    const { organization, endpoint, summaries } = await summaryEndpoint();
    const before = await world.publish(organization);
    world.clock.set(on('12:07:00'));
    await world.call(pauseEndpoint, endpoint.id);
    const during = await world.publish(organization);
    await workAt('13:20:00');
    await world.call(resumeEndpoint, endpoint.id);
    await world.publish(organization);
    await workAt('13:30:12');

    const [closed] = await world.deliveriesOf(endpoint);
    expect(closed.status).toBe('cancelled');
    expect(JSON.parse(closed.body)).toMatchObject({ to: on('12:07:00'), bot: 1 });
    expect(summaries()).toEqual(['13:15:00 13:30:00 1']);
    expect(await world.outcomesAt(endpoint, [before, during])).toEqual(['summarized', 'paused']);
  });

  it('starts after a short pause where the closed one ended', async () => {
    const { endpoint, summaries } = await summaryEndpoint();
    world.clock.set(on('12:07:00.400'));
    await world.call(pauseEndpoint, endpoint.id);
    await world.call(resumeEndpoint, endpoint.id);
    await workAt('12:15:12');

    expect(summaries()).toEqual(['12:07:01 12:15:00 0']);
  });

  it('is closed by a change of interval, and the next ends on the new one', async () => {
    const { organization, endpoint, summaries } = await summaryEndpoint(60);
    await world.publish(organization);
    world.clock.set(on('12:22:10'));
    await world.call(updateEndpoint, endpoint.id, { summary_minutes: 5 });
    await world.publishMany(organization, 2);
    await workAt('12:30:12');

    expect(summaries()).toEqual([
      '12:00:00 12:22:10 1',
      '12:22:10 12:25:00 2',
      '12:25:00 12:30:00 0',
    ]);
  });

  it('is closed by a change of mode, with the events that were dated ahead', async () => {
    const { endpoint, summaries, publishAt } = await summaryEndpoint(5);
    world.clock.set(on('12:04:00'));
    const ahead = await publishAt('12:08:00');
    await world.call(updateEndpoint, endpoint.id, { mode: 'batch' });
    await world.work(HOUR);

    const [{ id }] = await world.deliveriesOf(endpoint);
    expect(summaries()).toEqual(['12:00:00 12:04:00 1']);
    expect((await world.call(getEvent, ahead)).outcomes).toMatchObject([{ deliveryId: id }]);
  });

  it('is left alone by other changes', async () => {
    const { endpoint, summaries } = await summaryEndpoint();
    world.clock.set(on('12:04:00'));
    const change = { url: `${endpoint.url}/2`, mode: 'summary', summary_minutes: 15 };
    await world.call(updateEndpoint, endpoint.id, change);
    await workAt('12:15:12');

    expect(summaries()).toEqual(['12:00:00 12:15:00 0']);
  });

  it('is the last when the endpoint is deleted', async () => {
    const { endpoint, receiver } = await summaryEndpoint();
    await world.call(deleteEndpoint, endpoint.id);
    await world.work(HOUR);

    expect(await world.deliveriesOf(endpoint)).toMatchObject([{ status: 'cancelled' }]);
    expect(receiver.requests).toEqual([]);
  });
});
