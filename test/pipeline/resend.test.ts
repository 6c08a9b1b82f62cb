import { describe, expect, it } from 'vitest';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { KENNMARQ_DELAYS, pipelineWorld, tally } from './fixture';

const world = pipelineWorld();

async function afterFirstAttempt(status: number) {
  const made = await world.setUp('kennmarq');
  made.answerWith(status);
  await world.publish(made.organization);
  await world.work();
  const [{ id }] = await world.deliveriesOf(made.endpoint);
  return { ...made, id, resend: () => world.call(resendDelivery, id) };
}

describe('Resend', () => {
  it('sends the same id and bytes on a fresh schedule, and keeps the earlier attempts', async () => {
    const { endpoint, receiver, id, resend } = await afterFirstAttempt(500);
    await world.workThrough(KENNMARQ_DELAYS);

    await resend();
    await world.workThrough([0, ...KENNMARQ_DELAYS.slice(0, -1)]);
    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { id, status: 'pending', attemptCount: 15, endedAt: null },
    ]);
    await world.work(KENNMARQ_DELAYS.at(-1));

    const [delivery] = await world.deliveriesOf(endpoint);
    expect(delivery.status).toBe('failed');
    expect(delivery.attempts).toHaveLength(16);
    expect(new Set(receiver.requests.map(({ body }) => body.toString())).size).toBe(1);
  });

  it('is refused while paused, and works time after time once resumed', async () => {
    const { endpoint, resend, answerWith } = await afterFirstAttempt(500);
    await world.call(pauseEndpoint, endpoint.id);
    await expect(resend()).rejects.toMatchObject({
      code: 'endpoint_paused',
      message: expect.stringContaining('Resume'),
    });

    answerWith(200);
    await world.call(resumeEndpoint, endpoint.id);
    await resend();
    await world.work();
    await resend();
    await world.work();

    const [delivery] = await world.deliveriesOf(endpoint);
    expect(delivery).toMatchObject({ status: 'delivered', cancelReason: null });
    expect(delivery.attempts.map(({ status }) => status)).toEqual([500, 200, 200]);
  });

  it('sends once when it is pressed twice at the same moment', async () => {
    const { receiver, resend } = await afterFirstAttempt(200);
    const results = await Promise.allSettled([resend(), resend()]);
    await world.work();

    expect(tally(results.map(({ status }) => status))).toEqual({ fulfilled: 1, rejected: 1 });
    expect(receiver.requests).toHaveLength(2);
  });

  it("is refused for a pending delivery, a test and a deleted endpoint's", async () => {
    const { endpoint, resend } = await afterFirstAttempt(500);
    const refusal = (reason) => ({ code: 'not_resendable', details: { reason } });
    await expect(resend()).rejects.toMatchObject(refusal('resend_pending'));

    const { deliveryId } = await world.call(sendTest, endpoint.id);
    await expect(world.call(resendDelivery, deliveryId)).rejects.toMatchObject(
      refusal('resend_test'),
    );

    await world.call(deleteEndpoint, endpoint.id);
    await expect(resend()).rejects.toMatchObject(refusal('resend_deleted'));
  });

  it.each(['', 'a\u0000b', '01a2ce8b-d400-7000-8000-000000000000'])(
    'finds no delivery %j',
    async (id) => {
      await expect(world.call(resendDelivery, id)).rejects.toMatchObject({ code: 'not_found' });
    },
  );
});
