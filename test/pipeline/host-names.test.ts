import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, it } from 'vitest';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { sendTest } from '@/lib/endpoints/send-test';
import { pipelineWorld } from './fixture';

const world = pipelineWorld();

/** An endpoint under a name that the test's own name server answers for. */
async function endpointNamed(name: string) {
  const organization = await world.addOrganization('kennmarq');
  const receiver = await world.addReceiver();
  const url = `https://${name}:${receiver.port}`;
  world.allowedOrigins.add(url);
  const endpoint = await world.call(createEndpoint, organization, { url });
  return { organization, receiver, endpoint, url };
}

describe("an endpoint's host name", () => {
  it('is not looked up when it is saved', async () => {
    await endpointNamed('saved.receiver.test');
    expect(world.dns.questions).not.toContain('saved.receiver.test');
  });

  // Only Linux answers on all of 127.0.0.0/8.
  it.runIf(process.platform === 'linux')('may have a first address that refuses', async () => {
    const { organization, receiver, endpoint } = await endpointNamed('two.receiver.test');
    const stopped = createServer().listen(receiver.port, '127.0.0.2');
    await once(stopped, 'listening');
    await once(stopped.close(), 'close');
    world.dns.records.set('two.receiver.test', ['127.0.0.2', '127.0.0.1']);
    await world.publish(organization);
    await world.work();

    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { status: 'delivered', attemptCount: 1 },
    ]);
  });

  it('that is once not found costs one attempt, with its cause', async () => {
    const { organization, endpoint } = await endpointNamed('late.receiver.test');
    await world.publish(organization);
    await world.work();
    world.dns.records.set('late.receiver.test', ['127.0.0.1']);
    await world.work(60);

    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { status: 'delivered', attempts: [{ cause: 'name_not_found' }, { status: 200 }] },
    ]);
  });

  it('that stalls its resolver holds up no other endpoint, and is retried', async () => {
    const slow = await endpointNamed('slow.receiver.test');
    const quick = await endpointNamed('quick.receiver.test');
    world.dns.records.set('slow.receiver.test', 'stall').set('quick.receiver.test', ['127.0.0.1']);
    await world.publish(slow.organization);
    await world.publish(quick.organization);

    let endedBeforeArrival;
    quick.receiver.respond = async () => {
      endedBeforeArrival = await world.ctx.db.attempt.count();
      return 200;
    };
    await world.work();

    expect(endedBeforeArrival).toBe(0);
    expect(await world.deliveriesOf(slow.endpoint)).toMatchObject([
      { status: 'pending', attempts: [{ cause: 'name_lookup_failed' }] },
    ]);

    world.dns.records.set('slow.receiver.test', ['127.0.0.1']);
    await world.work(60);
    expect(await world.statusOf(slow.endpoint)).toBe('active');
  });

  it('is judged anew at each attempt and test, once its origin is no longer allowed', async () => {
    const { organization, receiver, endpoint, url } = await endpointNamed('gone.receiver.test');
    world.dns.records.set('gone.receiver.test', ['127.0.0.1']);
    world.allowedOrigins.delete(url);
    await world.publish(organization);
    await world.work();
    await world.call(sendTest, endpoint.id);

    const refused = { lastAttempt: { cause: 'address_refused' } };
    expect(await world.deliveriesOf(endpoint)).toMatchObject([refused, refused]);
    expect(receiver.connections.total).toBe(0);
  });
});
