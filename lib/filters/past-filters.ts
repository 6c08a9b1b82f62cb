// A filtered outcome holds two numbers: the revision of the endpoint's filter, and the condition
// that failed. So publishing copies no text, and an event's values are never stored a second time.
import type { Queryable, Row } from '@/lib/platform/database/database';

/** Call it under the organization's lock, when the endpoint's filter or channels change. */
export async function keepPastFilter(
  tx: Queryable,
  { id, filterRevision: revision, filter, channels }: Row.Endpoint,
  now: Date,
): Promise<void> {
  if (filter !== null || channels.length > 0) {
    const past = { endpointId: id, revision, filter, channels, replacedAt: now };
    await tx.pastFilter.create({ data: past });
  }
  const data = { filterRevision: revision + 1, filterChangedAt: now };
  await tx.endpoint.update({ where: { id }, data });
}
