import type { Actor } from '@/lib/domain/actor';
import type { AuditAction, AuditDetails } from '@/lib/domain/audit';
import type { Queryable, Row } from '@/lib/infra/database';
import { recordChange } from '../audit/record-change';
import type { Context } from '../context';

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
