import { describe, expect, it } from 'vitest';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { endOverlap, rotateSecret } from '@/lib/endpoints/secrets';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { sendTest } from '@/lib/endpoints/send-test';
import { DAY, holdNextRequest, HOUR, MINUTE, pipelineWorld } from './fixture';
import { acceptedBy, BOTH, signatureOf } from './verifiers';

const world = pipelineWorld();

async function rotate(endpoint, input?) {
  return (await world.call(rotateSecret, endpoint.id, input)).secret;
}

/** Of these secrets, those with which both packages accept a delivery that is made now. */
async function signingNow({ organization, receiver }, secrets: string[]) {
  await world.publish(organization);
  await world.work();
  const request = receiver.requests.at(-1);
  const accepted = secrets.filter(
    (secret) => acceptedBy(request, secret, world.clock.now()).length === 2,
  );
  expect(signatureOf(request).values).toHaveLength(accepted.length);
  return accepted;
}

describe('a secret', () => {
  it.each([
    ['korzen', /^kz_whs_[A-Za-z0-9]{64}$/],
    ['kennmarq', /^whsec_[A-Za-z0-9]{64}$/],
  ])('of %s is shown only in the answer that made it', async (productId, form) => {
    const { endpoint } = await world.setUp(productId);
    const second = await rotate(endpoint);
    expect(endpoint.secret).toMatch(form);
    expect(second).toMatch(form);

    const shown = JSON.stringify(await world.call(getEndpoint, endpoint.id));
    expect(shown).not.toContain(endpoint.secret);
    expect(shown).not.toContain(second);
  });

  it('signs a batch, a summary, a test and a resend alike', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    const summary = await world.addEndpoint(organization, { mode: 'summary' });
    await world.publish(organization);
    await world.work(912);
    await world.call(resendDelivery, endpoint.bodies()[0].id);
    await world.work(10);
    await world.call(sendTest, endpoint.id);

    const now = world.clock.now();
    const signed = [endpoint, summary].flatMap(({ receiver, secret }) =>
      receiver.requests.map((request) => {
        const { id, type } = JSON.parse(request.body);
        expect(request.headers).toMatchObject({ 'korzen-event-id': id, 'webhook-id': id });
        expect(acceptedBy(request, secret, now)).toEqual(BOTH);
        return [type, request.headers['korzen-event-type']];
      }),
    );
    expect(signed).toEqual(['decisions', 'decisions', 'test', 'summary'].map((t) => [t, t]));
    expect(acceptedBy(receiver.requests[0], summary.secret, now)).toEqual([]);
  });
});

describe('after a rotation', () => {
  it('the new secret signs first, and a retry 24 h 1 min later has exactly one v1', async () => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('kennmarq');
    answerWith(500);
    const secret = await rotate(endpoint);
    await world.publish(organization);
    await world.work();

    const [during] = receiver.requests;
    const header = during.headers['kennmarq-signature'];
    expect(header).toMatch(/^t=\d+(,v1=[0-9a-f]{64}){2}$/);
    const headers = { 'kennmarq-signature': header.replace(/,v1=\w+$/, '') };
    expect(acceptedBy({ ...during, headers }, secret, world.clock.now())).toEqual(['stripe']);

    await world.work(DAY + MINUTE);
    const [, after] = receiver.requests;
    expect(signatureOf(after).values).toHaveLength(1);
    expect(acceptedBy(after, secret, world.clock.now())).toEqual(BOTH);
    expect(acceptedBy(after, endpoint.secret, world.clock.now())).toEqual([]);
  });

  it('and another, each old secret signs for 24 hours from its own replacement', async () => {
    const made = await world.setUp('kennmarq');
    const secrets = [made.endpoint.secret, await rotate(made.endpoint)];
    world.clock.advance(HOUR);
    secrets.push(await rotate(made.endpoint));
    expect((await world.call(getEndpoint, made.endpoint.id)).oldSecretsExpireAt).toEqual([
      new Date('2027-03-02T12:00:00Z'),
      new Date('2027-03-02T13:00:00Z'),
    ]);

    world.clock.advance(23 * HOUR - 1);
    expect(await signingNow(made, secrets)).toEqual(secrets);
    world.clock.advance(1);
    expect(await signingNow(made, secrets)).toEqual(secrets.slice(1));
    world.clock.advance(HOUR);
    expect(await signingNow(made, secrets)).toEqual(secrets.slice(2));
  });

  it('the overlap can be ended later, or with the rotation itself', async () => {
    const made = await world.setUp('kennmarq');
    const secrets = [made.endpoint.secret, await rotate(made.endpoint)];
    await world.call(endOverlap, made.endpoint.id);
    expect(await signingNow(made, secrets)).toEqual(secrets.slice(-1));

    secrets.push(await rotate(made.endpoint), await rotate(made.endpoint, { end_overlap: true }));
    expect(await signingNow(made, secrets)).toEqual(secrets.slice(-1));
  });

  it('a worker that is busy with the endpoint stops using a leaked secret', async () => {
    const made = await world.setUp('kennmarq');
    const { organization, endpoint, receiver } = made;
    await world.publish(organization);
    const held = holdNextRequest(receiver);
    const working = world.work();
    const answer = await held;
    const secret = await rotate(endpoint, { end_overlap: true });
    await world.publish(organization);
    answer(200);
    await working;

    const [, request] = receiver.requests;
    expect(acceptedBy(request, secret, world.clock.now())).toEqual(BOTH);
    expect(acceptedBy(request, endpoint.secret, world.clock.now())).toEqual([]);
  });

  it('a sixth live secret is refused, also in a race, with the way out', async () => {
    const made = await world.setUp('kennmarq');
    const results = await Promise.allSettled([1, 2, 3, 4, 5].map(() => rotate(made.endpoint)));
    const secrets = [made.endpoint.secret, ...results.flatMap(({ value }) => value ?? [])];

    expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject([
      { code: 'too_many_secrets', message: expect.stringContaining('End the overlap') },
    ]);
    expect(await signingNow(made, secrets)).toHaveLength(5);

    world.clock.advance(DAY);
    secrets.push(await rotate(made.endpoint));
    expect(await signingNow(made, secrets)).toHaveLength(2);
  });
});
