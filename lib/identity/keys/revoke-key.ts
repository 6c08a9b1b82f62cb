import type { Actor } from '@/lib/access/actor';
import { isUuid } from '@/lib/values/ids';
import { authorize } from '@/lib/access/permissions';
import { notFound } from '@/lib/values/refusal';
import { lockOrganization } from '@/lib/access/lock-organization';
import { authorizeKey } from '@/lib/access/reach';
import { scopeOf } from '@/lib/access/scope';
import { recordChange } from '@/lib/audit/record-change';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

/** Returns whether the key was still there. The caller has authorized the actor. */
export async function deleteKey(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  key: Row.ApiKey,
): Promise<boolean> {
  const { id, name, productId, environment, role, organizationId } = key;
  if (organizationId !== null) await lockOrganization(tx, organizationId);
  const { count } = await tx.apiKey.deleteMany({ where: { id } });
  if (count === 0) return false;

  await recordChange(tx, actor, {
    at: ctx.clock.now(),
    organizationId,
    action: 'key_revoked',
    details: { name, product: productId, environment, role },
  });
  return true;
}

export async function revokeKey(ctx: Context, actor: Actor, id: string): Promise<void> {
  authorizeKey(actor, 'manage_organization_keys');
  if (!isUuid(id)) throw notFound('key');

  const { organizationIds } = scopeOf(actor);
  const key = await ctx.db.apiKey.findFirst({
    where: { id, organizationId: organizationIds === null ? undefined : { in: organizationIds } },
  });
  if (key === null) throw notFound('key');
  const { organizationId } = key;
  const permission = organizationId === null ? 'manage_installation' : 'manage_organization_keys';
  authorize(actor, permission, organizationId);

  const wasThere = await ctx.db.$transaction((tx) => deleteKey(ctx, tx, actor, key));
  if (!wasThere) throw notFound('key');
}
