// The transitions that remove the copies of erased events from their deliveries: stored bodies, and
// receivers' answers, which may quote what they were sent.
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { holdsErasedSql } from './withdrawals';
import type { AttemptRef } from '@/lib/values/svix-ids';

const { sql } = Prisma;

async function eraseCopies(tx: RawSql, deliveryIds: Prisma.Sql): Promise<void> {
  await tx.$executeRaw`
    WITH erased AS MATERIALIZED (${deliveryIds}),
    answers AS (
      UPDATE stored_attempts SET response = NULL
      WHERE delivery_id = ANY(ARRAY(SELECT id FROM erased)) AND response IS NOT NULL
    )
    UPDATE ended_deliveries SET body = NULL, attempt_response = NULL
    WHERE id = ANY(ARRAY(SELECT id FROM erased)) AND coalesce(body, attempt_response) IS NOT NULL`;
}

/** Of the deliveries of single events, which must have been withdrawn and settled. */
export function eraseOwnCopies(tx: RawSql, eventIds: readonly string[]): Promise<void> {
  return eraseCopies(
    tx,
    sql`SELECT id FROM ended_deliveries WHERE event_id = ANY(${eventIds}::text[])`,
  );
}

/**
 * Nothing leads from an event to the batches that it has left, so an organization's batches are
 * gone through in order. This does those next after an id. Returns the last, or null at the end.
 */
export async function eraseBatchCopies(
  tx: RawSql,
  organizationId: number,
  { after, limit }: { after: string; limit: number },
): Promise<string | null> {
  const batches = await tx.$queryRaw<{ id: string; isErased: boolean }[]>`
    SELECT id, ${holdsErasedSql('batch')} AS "isErased" FROM ended_deliveries batch
    WHERE organization_id = ${organizationId} AND kind = 'batch' AND id > ${after}::uuid
    ORDER BY id LIMIT ${limit}`;
  const erased = batches.filter(({ isErased }) => isErased).map(({ id }) => id);
  if (erased.length > 0) await eraseCopies(tx, sql`SELECT unnest(${erased}::uuid[]) AS id`);
  return batches[limit - 1]?.id ?? null;
}

/** The answers that match a regular expression, to whichever deliveries they were given. */
export async function eraseAnswers(
  tx: RawSql,
  { organizationId, environment }: { organizationId: number; environment: Row.Environment | null },
  pattern: string,
): Promise<void> {
  const isWithinBounds = sql`
    endpoint_id = ANY(ARRAY(
      SELECT id FROM endpoints WHERE organization_id = ${organizationId}
        AND environment = coalesce(${environment}::environment, environment)
    ))`;
  await tx.$executeRaw`
    WITH answers AS (
      UPDATE stored_attempts SET response = NULL
      WHERE delivery_id IN (SELECT id FROM deliveries WHERE ${isWithinBounds})
        AND organization_id = ${organizationId} AND response ~ ${pattern}
    )
    UPDATE ended_deliveries SET attempt_response = NULL
    WHERE ${isWithinBounds} AND attempt_response ~ ${pattern}`;
}

/** Of one attempt, which is in either table. */
export async function replaceAnswer(
  tx: RawSql,
  { deliveryId, number }: AttemptRef,
  text: string,
): Promise<void> {
  await tx.$executeRaw`
    WITH stored AS (
      UPDATE stored_attempts SET response = ${text}
      WHERE delivery_id = ${deliveryId}::uuid AND number = ${number}
    )
    UPDATE ended_deliveries SET attempt_response = ${text}
    WHERE id = ${deliveryId}::uuid AND attempt_count = ${number} AND attempt_started_at IS NOT NULL`;
}
