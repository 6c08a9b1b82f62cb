import { notFound, Refusal } from '@/lib/values/refusal';
import type { Queryable, RawSql, Row } from '@/lib/platform/database/database';
import { REVISION_CHANNEL } from '@/lib/platform/queue';
import { lockOrganization } from '@/lib/access/lock-organization';
import type { EndpointWithOrganization } from '@/lib/access/reach';

export interface LockedEndpoint {
  endpoint: EndpointWithOrganization;
  lane: Row.Lane;
}

/** Keeps the worker from recording attempts or making batches for this endpoint meanwhile. */
export async function lockLane(tx: RawSql, endpointId: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM lanes WHERE endpoint_id = ${endpointId}::uuid FOR NO KEY UPDATE`;
}

/** Takes the locks that a change to an endpoint needs, and reads it as it is under them. */
export async function lockEndpoint(
  tx: Queryable,
  { id, organizationId }: Pick<Row.Endpoint, 'id' | 'organizationId'>,
  { includeDeleted = false } = {},
): Promise<LockedEndpoint> {
  await lockOrganization(tx, organizationId);
  await lockLane(tx, id);

  const endpoint = await tx.endpoint.findUniqueOrThrow({
    where: { id },
    include: { organization: true },
  });
  if (endpoint.deletedAt !== null && !includeDeleted) throw notFound('endpoint');
  return { endpoint, lane: await tx.lane.findUniqueOrThrow({ where: { endpointId: id } }) };
}

/** Makes the lane's holder read the settings anew before it sends anything more. */
export async function reviseLane(tx: Queryable, endpointId: string): Promise<void> {
  await tx.lane.update({ where: { endpointId }, data: { revision: { increment: 1 } } });
  await tx.$executeRaw`SELECT pg_notify(${REVISION_CHANNEL}, ${endpointId})`;
}

/** The same, and attempts that are under way will leave the endpoint's health alone. */
export async function startEpoch(
  tx: Queryable,
  endpointId: string,
  { clearFailure }: { clearFailure: boolean },
): Promise<void> {
  await reviseLane(tx, endpointId);
  await tx.lane.update({
    where: { endpointId },
    data: {
      epoch: { increment: 1 },
      notBefore: null,
      failingSince: clearFailure ? null : undefined,
    },
  });
}

export function refuseIfPaused(endpoint: Pick<Row.Endpoint, 'pausedAt'>): void {
  if (endpoint.pausedAt === null) return;
  throw new Refusal('endpoint_paused', 'The endpoint is paused. Resume it first.');
}
