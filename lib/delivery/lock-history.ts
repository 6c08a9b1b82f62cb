import type { Queryable } from '@/lib/platform/database/database';

/** The first key of the advisory lock; the second is the organization. */
const HISTORY_LOCK = 7001;

/**
 * Keeps pruning from removing what a resend or recovery is bringing back. It is not the
 * organization's own lock, so that publishing never waits for pruning. Take it before that one.
 */
export async function lockHistory(tx: Queryable, organizationId: number): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${HISTORY_LOCK}::int, ${organizationId}::int)`;
}
