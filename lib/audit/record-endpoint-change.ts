import type { Actor } from '@/lib/access/actor';
import type { AuditAction, AuditDetails } from './audit';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { recordChange } from './record-change';
import type { Context } from '@/lib/context';

export function recordEndpointChange(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: Pick<Row.Endpoint, 'id' | 'organizationId' | 'urlOrigin'>,
  action: AuditAction,
  details: AuditDetails = {},
): Promise<void> {
  return recordChange(tx, actor, {
    at: ctx.clock.now(),
    organizationId: endpoint.organizationId,
    action,
    details: { endpointId: endpoint.id, origin: endpoint.urlOrigin, ...details },
  });
}
