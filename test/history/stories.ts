// Each story has the real pipeline bring one event, of an organization of its own, to an outcome.
import { systemActor } from '@/lib/access/actor';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { pauseEndpoint } from '@/lib/endpoints/control-sending';
import type { World } from '../support/world';

/** An organization with one endpoint. */
export async function customer(world: World, productId: string, settings = {}, plan?: string) {
  const organization = await world.addOrganization(productId, plan ? { plan } : {});
  const endpoint = await world.addEndpoint(organization, settings);
  return { organization, endpoint };
}

/** Makes the first attempt of what is due, and then each of the product's retries. */
export async function runOutRetries(world: World, productId: string) {
  await world.work(2);
  for (const delay of world.ctx.products.get(productId)!.retryDelaysSeconds) {
    await world.work(delay);
  }
}

/** `time` is the moment that explains the outcome. */
export type Story = Awaited<ReturnType<typeof customer>> & { eventId: string; time: Date };

export async function failed(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'kennmarq');
  endpoint.receiver.respond = () => 500;
  const eventId = await world.publish(organization);
  await runOutRetries(world, 'kennmarq');
  return { organization, endpoint, eventId, time: world.clock.now() };
}

export async function deliveredInBatch(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'korzen');
  endpoint.receiver.respond = () => (endpoint.receiver.requests.length < 3 ? 503 : 200);
  const [eventId] = await world.publishMany(organization, 12);
  for (const seconds of [2, 30, 60]) await world.work(seconds);
  return { organization, endpoint, eventId, time: world.clock.now() };
}

export async function summarized(world: World): Promise<Story> {
  const settings = { mode: 'summary', summary_minutes: 5 };
  const { organization, endpoint } = await customer(world, 'korzen', settings);
  const eventId = await world.publish(organization);
  await world.work(5 * 60 + 15);
  return { organization, endpoint, eventId, time: new Date(endpoint.bodies()[0].from) };
}

export async function notSubscribed(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'korzen', { event_types: ['bot_high'] });
  const eventId = await world.publish(organization, { type: 'bot' });
  return { organization, endpoint, eventId, time: world.clock.now() };
}

export async function otherEnvironment(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'kennmarq');
  const eventId = await world.publish(organization, {}, 'test');
  return { organization, endpoint, eventId, time: world.clock.now() };
}

export async function overQuota(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'korzen', {}, 'trial');
  const time = world.clock.now();
  await world.publishMany(organization, 1000);
  const eventId = await world.publish(organization);
  await world.work(2);
  return { organization, endpoint, eventId, time };
}

export async function paused(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'kennmarq');
  const time = world.clock.now();
  await pauseEndpoint(world.ctx, systemActor, endpoint.id);
  world.clock.advance(90);
  return { organization, endpoint, eventId: await world.publish(organization), time };
}

/** The event's delivery was queued when the pause came. */
export async function pausedInQueue(world: World): Promise<Story> {
  const { organization, endpoint } = await customer(world, 'kennmarq');
  const eventId = await world.publish(organization);
  world.clock.advance(90);
  await pauseEndpoint(world.ctx, systemActor, endpoint.id);
  return { organization, endpoint, eventId, time: world.clock.now() };
}

/** In Korzen the event is still waiting for its batch, and in Kennmarq it has a delivery. */
export async function cancelled(world: World, productId = 'korzen'): Promise<Story> {
  const { organization, endpoint } = await customer(world, productId);
  const eventId = await world.publish(organization);
  world.clock.advance(90);
  await deleteEndpoint(world.ctx, systemActor, endpoint.id);
  return { organization, endpoint, eventId, time: world.clock.now() };
}

/** One failing batch endpoint gives three outcomes. */
export async function failing(world: World) {
  const { organization, endpoint } = await customer(world, 'korzen');
  endpoint.receiver.respond = () => 502;
  const first = await world.publish(organization);
  await world.work(2);
  const later = await world.publishMany(organization, 101);

  const story = { organization, endpoint, time: world.clock.now() };
  return {
    pending: { ...story, eventId: first },
    waiting: { ...story, eventId: later[0] },
    backlogFull: { ...story, eventId: later[100] },
  };
}
