// An endpoint in poll mode makes no attempts. It fails when its reader stops, and is well again when
// that acknowledges something.
import type { Context } from '@/lib/context';
import { unfetchedFailure } from '@/lib/destinations';
import type { Queryable, RawSql, Row } from '@/lib/platform/database/database';
import { logStateChange } from '../state-log';
import type { LockedEndpoint } from '../store/locks';
import { readListeners, type Subject } from './raise';
import { addTrouble, applyChanges, endTrouble, subjectOf } from './trouble';

/** For an endpoint that has just been marked as failing, under `lockEndpoint`. */
export async function tellOfStoppedReader(
  ctx: Context,
  tx: Queryable,
  { endpoint, lane }: LockedEndpoint,
): Promise<void> {
  if ((endpoint.pausedAt ?? endpoint.deletedAt) !== null) return;
  const { id: endpointId, organization } = endpoint;
  const { cause } = unfetchedFailure;
  ctx.afterCommit(tx, () =>
    logStateChange(ctx, {
      endpointId,
      organization,
      origin: null,
      from: 'active',
      to: 'failing',
      cause,
    }),
  );

  const facts = { ...unfetchedFailure, status: null, delivery_id: null };
  const subject = subjectOf(endpoint);
  const change = addTrouble(lane.alerted, { type: 'endpoint.failing', subject, facts });
  await applyChanges(ctx, tx, await readListeners(tx), [change]);
}

/** A lane as it was before its reader's turn. */
export interface LaneBeforeTurn extends Pick<
  Row.Lane,
  'failingSince' | 'lastDeliveryId' | 'alerted'
> {
  id: string;
}

/**
 * Call it after the turns, under the lanes' locks. It makes no statement for those that were well.
 * Returns what writes the log lines, for after the commit.
 */
export async function tellOfReturnedReaders(
  ctx: Context,
  tx: RawSql,
  lanes: readonly LaneBeforeTurn[],
): Promise<() => void> {
  const troubled = lanes.filter((lane) => lane.failingSince !== null || lane.alerted.length > 0);
  if (troubled.length === 0) return () => undefined;

  const rows = await tx.$queryRaw<(Subject & { lastDeliveryId: string | null })[]>`
    SELECT product_id AS "productId", organizations.external_id AS "externalId",
      organization_id AS "organizationId", environment::text, endpoint_id AS "endpointId",
      NULL::text AS origin, last_delivery_id AS "lastDeliveryId"
    FROM lanes JOIN endpoints ON endpoints.id = endpoint_id
      JOIN organizations ON organizations.id = organization_id
    WHERE endpoint_id = ANY(${troubled.map(({ id }) => id)}::uuid[])
      AND failing_since IS NULL AND paused_at IS NULL`;
  const returned = troubled.flatMap((before) => {
    const subject = rows.find(({ endpointId }) => endpointId === before.id);
    if (subject === undefined) return [];
    const isBack = before.failingSince !== null || subject.lastDeliveryId !== before.lastDeliveryId;
    return isBack ? { ...before, subject } : [];
  });

  const told = returned.filter(({ alerted }) => alerted.length > 0);
  const changes = told.map(({ alerted, subject }) => endTrouble(alerted, subject));
  if (changes.length > 0) await applyChanges(ctx, tx, await readListeners(tx), changes);

  return () => {
    for (const { id: endpointId, subject: organization, failingSince } of returned) {
      const from = failingSince === null ? 'active' : 'failing';
      logStateChange(ctx, {
        endpointId,
        organization,
        origin: null,
        from,
        to: 'active',
        cause: null,
      });
    }
  };
}
