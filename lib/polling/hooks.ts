// What an owner's changes and tests mean in poll mode. Each needs `lockEndpoint`.
import type { Context } from '@/lib/context';
import { announce, expireTests, lines, newsOf, queueTestDelivery } from '@/lib/delivery';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { Refusal } from '@/lib/values/refusal';

type EndpointRef = Pick<Row.Endpoint, 'id' | 'organizationId'>;

/** The worker has passed over all that is queued, and now hears of it. */
export async function leavePolling(
  ctx: Context,
  tx: Queryable,
  { id: endpointId, organizationId }: EndpointRef,
): Promise<void> {
  await expireTests(tx, endpointId, ctx.clock.now());
  await tx.lane.update({ where: { endpointId }, data: { polledAt: null } });
  const news = lines.flatMap((line) => newsOf([{ endpointId, organizationId }], line, new Date(0)));
  await announce(ctx, tx, news);
}

/** The test is handed out like any event, and is delivered when it is acknowledged. */
export async function queueTest(
  ctx: Context,
  tx: Queryable,
  { id: endpointId, organizationId, mode }: Row.Endpoint,
  test: { id: string; type: string; body: string; eventId: string | null },
): Promise<void> {
  if (mode !== 'poll') throw new Refusal('conflict', 'The mode has just changed. Send it again.');

  await queueTestDelivery(ctx, tx, {
    ...test,
    ...{ endpointId, organizationId, kind: 'test', format: 'json' },
    eventId: test.eventId ?? undefined,
    bytes: Buffer.byteLength(test.body),
  });
  await tx.lane.update({ where: { endpointId }, data: { lastTestId: test.id } });
}
