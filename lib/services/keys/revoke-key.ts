import type { Actor } from '@/lib/domain/actor';
import { isUuid } from '@/lib/domain/ids';
import { authorize } from '@/lib/domain/permissions';
import { notFound } from '@/lib/domain/refusal';
import { lockOrganization } from '../access/lock-organization';
import { authorizeKey } from '../access/reach';
import { scopeOf } from '../access/scope';
import { recordChange } from '../audit/record-change';
import type { Context } from '../context';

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
