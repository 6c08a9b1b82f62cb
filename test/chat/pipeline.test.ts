import { describe, expect, onTestFinished, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { startChatServer } from '../support/chat-servers';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

/** The seconds between messages. */
const spacing = { slack: 1.2, discord: 2.4, teams: 15 };

async function startChannel(format) {
  const server = await startChatServer(format, world.clock);
  onTestFinished(server.close);
  world.allowedOrigins.add(server.origin);
  return server;
}

async function connect(format, productId, settings = {}, plan = {}) {
  const channel = await startChannel(format);
  const organization = await world.addOrganization(productId, plan);
  const input = { url: channel.url, format, ...settings };
  const endpoint = await createEndpoint(world.ctx, systemActor, organization, input);
  onTestFinished(async () => void (await deleteEndpoint(world.ctx, systemActor, endpoint.id)));
  const current = () => getEndpoint(world.ctx, systemActor, endpoint.id);
  return { channel, organization, endpoint, current };
}

/** The delivery that a message's one link opens in the dashboard. */
function linkedDelivery({ links }) {
  const prefix = `${world.ctx.config.publicUrl}/deliveries/`;
  expect(links).toEqual([expect.stringContaining(prefix)]);
  return getDelivery(world.ctx, systemActor, links[0].slice(prefix.length));
}

describe.each(['slack', 'discord', 'teams'] as const)('%s', (format) => {
  test('an event of the largest size is posted, links to its delivery and pings no one', async () => {
    const { channel, organization } = await connect(format, 'kennmarq');
    const pings = '<!channel> <@U123> @everyone <at>All</at> [Open](https://other.example)';
    const id = await world.publish(organization, {
      data: { mark_id: pings, manifest: '&語'.repeat(60_000) },
    });
    await world.work();

    const [post] = channel.posts;
    expect(post.text).toContain(`mark_id: ${pings}`);
    expect(post.pings).toEqual([]);
    expect(await linkedDelivery(post)).toMatchObject({
      status: 'delivered',
      eventIds: [id],
      body: channel.requests[0].body.toString(),
    });
  });

  test('a batch counts the events that it leaves out, and those that were dropped', async () => {
    const settings = { mode: 'batch', event_types: ['bot'] };
    const { channel, organization } = await connect(format, 'korzen', settings, { plan: 'trial' });
    const other = await world.addEndpoint(organization, { event_types: ['bot_high'] });
    await world.publishMany(organization, 903, { type: 'bot_high' });
    await pauseEndpoint(world.ctx, systemActor, other.id);
    await world.publishMany(organization, 97 + 12);
    await world.work(1);

    const [post] = channel.posts;
    expect(post.text).toContain('Korzen: 97 decisions');
    expect(post.text).toContain('and 87 more');
    expect(post.text).toContain('12 decisions dropped');
    expect((await linkedDelivery(post)).eventIds).toHaveLength(97);
  });

  test('a channel gets summaries unless its owner chooses otherwise', async () => {
    const { channel, organization, endpoint } = await connect(format, 'korzen');
    await world.publishMany(organization, 9);
    await world.publishMany(organization, 2, { type: 'bot_high' });
    await world.work(15 * 60 + 12);

    const [post] = channel.posts;
    expect(endpoint).toMatchObject({ mode: 'summary', summaryMinutes: 15 });
    expect(post.text).toMatch(/Korzen: 11 decisions from \d\d:\d\d to \d\d:\d\d UTC/);
    expect(post.text).toContain('bot: 9\nbot_high: 2');
    expect(await linkedDelivery(post)).toMatchObject({ kind: 'summary', status: 'delivered' });
  });

  test.each([
    ['korzen', 'summary', null, 'This channel is connected'],
    ['korzen', 'summary', 'bot_high', 'bot_high: 1'],
    ['korzen', 'batch', 'bot', 'request_id: req_7Qm2Xk9TfA4w'],
    ['kennmarq', 'event', null, 'This channel is connected'],
    ['kennmarq', 'event', 'mark.failed', 'mark_id: mark_8Yc3Fj6BvU1s'],
  ])('a test of %s in %s mode, of type %s, says that it is one', async (id, mode, type, text) => {
    const { channel, endpoint } = await connect(format, id, { mode });
    const result = await sendTest(world.ctx, systemActor, endpoint.id, { event_type: type });

    const [post] = channel.posts;
    expect(result.ok).toBe(true);
    expect(post.text).toContain(text);
    expect(post.text).toMatch(/: (test message|example)/);
    expect(await linkedDelivery(post)).toMatchObject({ id: result.deliveryId });
  });

  test('a burst is spread out within the rate, whatever limit the endpoint has', async () => {
    const settings = { rate_limit_per_minute: 6000 };
    const { channel, organization } = await connect(format, 'kennmarq', settings);
    await world.publishMany(organization, 32);
    await world.work();
    for (let sent = 1; sent < 32; sent += 1) {
      expect(channel.posts).toHaveLength(sent);
      await world.work(spacing[format]);
    }

    expect(channel.refusals).toEqual([]);
    expect(new Set(channel.posts.map(({ text }) => text)).size).toBe(32);
  });

  test('429s, however many, neither fail a delivery nor pause the endpoint', async () => {
    const { channel, organization, current } = await connect(format, 'korzen', { mode: 'batch' });
    const { respond } = channel;
    channel.respond = () => 429;
    await world.publish(organization);
    for (let round = 0; round < 10; round += 1) await world.work(600);
    expect(channel.requests).toHaveLength(10);
    expect(await current()).toMatchObject({ status: 'active', lastAttempt: { status: 429 } });

    // More than the backlog of a failing endpoint would take.
    await world.publishMany(organization, 150);
    channel.respond = respond;
    await world.work(30);
    await world.work(spacing[format]);
    await world.work(spacing[format]);
    const counts = channel.posts.map(({ text }) => /Korzen: (\d+)/.exec(text)?.[1]);
    expect(counts).toEqual(['1', '100', '50']);
  });

  test('any other refusal is a failure', async () => {
    const { channel, organization, current } = await connect(format, 'kennmarq');
    channel.respond = () => 403;
    await world.publish(organization);
    await world.work();
    expect(await current()).toMatchObject({ status: 'failing' });
  });

  test.each([404, 410])('a webhook that answers %i is paused, with the mail', async (status) => {
    const { channel, organization, current } = await connect(format, 'kennmarq');
    channel.respond = () => status;
    await world.publish(organization);
    await world.work();
    expect(await current()).toMatchObject({ status: 'paused', pauseReason: 'failures' });
    const mails = await world.ctx.db.mail.findMany({ where: { organizationId: organization.id } });
    expect(mails).toMatchObject([{ content: { kind: 'endpoint_paused', status } }]);
  });
});

test('a 429 holds back all of the endpoint for as long as the service asks', async () => {
  const { channel, organization, current } = await connect('discord', 'kennmarq');
  channel.exhaustRate();
  await world.publishMany(organization, 2);
  await world.work(0.25);
  await world.work(59.5);
  expect(channel.requests).toHaveLength(1);
  expect(await current()).toMatchObject({ status: 'active' });

  await world.work(0.25);
  await world.work(spacing.discord);
  expect(channel.posts).toHaveLength(2);
  expect(channel.refusals).toEqual(['rate']);
});

test('a new channel does not inherit the wait that the old one asked for', async () => {
  const { channel, organization, endpoint } = await connect('slack', 'kennmarq');
  channel.respond = (_request, response) =>
    void response.writeHead(429, { 'Retry-After': 3000 }).end();
  await world.publish(organization);
  await world.work();

  const next = await startChannel('slack');
  await updateEndpoint(world.ctx, systemActor, endpoint.id, { url: next.url });
  await world.work();
  expect(next.posts).toHaveLength(1);
});

test('what is queued when the format changes is drafted anew', async () => {
  const { channel, organization, endpoint } = await connect('slack', 'korzen', { format: 'json' });
  const id = await world.publish(organization);
  await world.work(1);
  expect(channel.refusals).toHaveLength(1);

  await updateEndpoint(world.ctx, systemActor, endpoint.id, { format: 'slack' });
  await world.work();
  expect(channel.posts).toHaveLength(1);
  const where = { endpointId: endpoint.id };
  const [old, anew] = await world.ctx.db.delivery.findMany({ where, orderBy: { id: 'asc' } });
  expect(old).toMatchObject({ status: 'cancelled', cancelReason: 'replaced', replacedBy: anew.id });
  expect(anew).toMatchObject({ status: 'delivered', format: 'slack', batchEventIds: [id] });
  expect(await world.ctx.db.outcome.findMany({ where })).toMatchObject([{ deliveryId: anew.id }]);
});

test('the format comes from the URL unless it is given', async () => {
  // In event mode and without events, nothing is ever sent to these.
  const organization = await world.addOrganization('kennmarq');
  const url = 'https://hooks.slack.com/services/T0/B0/token';
  const create = (input) => createEndpoint(world.ctx, systemActor, organization, input);
  expect(await create({ url })).toMatchObject({ format: 'slack', mode: 'event' });
  expect(await create({ url, format: 'json' })).toMatchObject({ format: 'json' });
});
