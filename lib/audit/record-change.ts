import type { Actor } from '@/lib/access/actor';
import type { AuditAction, AuditDetails } from './audit';
import type { Queryable } from '@/lib/platform/database/database';

export interface Change {
  at: Date;
  /** Null for a change to the installation. */
  organizationId: number | null;
  action: AuditAction;
  details: AuditDetails;
}

export function labelOf(actor: Actor): string {
  if (actor.kind === 'system') return 'Postbode';
  return actor.kind === 'key' ? actor.name : actor.email;
}

/** Call it in the transaction that makes the changes. */
export async function recordChanges(tx: Queryable, actor: Actor, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  const author = { actorKind: actor.kind, actorLabel: labelOf(actor) };
  await tx.auditEntry.createMany({ data: changes.map((change) => ({ ...change, ...author })) });
}

export function recordChange(tx: Queryable, actor: Actor, change: Change): Promise<void> {
  return recordChanges(tx, actor, [change]);
}
