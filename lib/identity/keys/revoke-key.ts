import type { Actor } from '@/lib/access/actor';
import { isUuid } from '@/lib/values/ids';
import { authorize } from '@/lib/access/permissions';
import { notFound } from '@/lib/values/refusal';
import { lockOrganization } from '@/lib/access/lock-organization';
import { authorizeKey } from '@/lib/access/reach';
import { scopeOf } from '@/lib/access/scope';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';

export async function revokeKey(ctx: Context, actor: Actor, id: string): Promise<void> {
  authorizeKey(actor, 'manage_organization_keys');
  if (!isUuid(id)) throw notFound('key');

  const { organizationIds } = scopeOf(actor);
  const key = await ctx.db.apiKey.findFirst({
    where: { id, organizationId: organizationIds === null ? undefined : { in: organizationIds } },
  });
  if (key === null) throw notFound('key');
  const { name, productId, environment, role, organizationId } = key;
  const permission = organizationId === null ? 'manage_installation' : 'manage_organization_keys';
  authorize(actor, permission, organizationId);

  await ctx.db.$transaction(async (tx) => {
    if (organizationId !== null) await lockOrganization(tx, organizationId);
    const { count } = await tx.apiKey.deleteMany({ where: { id } });
    if (count === 0) throw notFound('key');
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'key_revoked',
      details: { name, product: productId, environment, role },
    });
  });
}
