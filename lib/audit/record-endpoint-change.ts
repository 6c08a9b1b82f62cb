import type { Actor } from '@/lib/access/actor';
import type { AuditAction, AuditDetails } from './audit';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { recordChange, type Change } from './record-change';
import type { Context } from '@/lib/context';

type NamedEndpoint = Pick<Row.Endpoint, 'id' | 'organizationId' | 'urlOrigin'>;

export function endpointChange(
  at: Date,
  endpoint: NamedEndpoint,
  action: AuditAction,
  details: AuditDetails,
): Change {
  return {
    at,
    organizationId: endpoint.organizationId,
    action,
    details: { endpointId: endpoint.id, origin: endpoint.urlOrigin, ...details },
  };
}

export function recordEndpointChange(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: NamedEndpoint,
  action: AuditAction,
  details: AuditDetails = {},
): Promise<void> {
  return recordChange(tx, actor, endpointChange(ctx.clock.now(), endpoint, action, details));
}
