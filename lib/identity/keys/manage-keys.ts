import type { Environment, KeyRole, OrganizationRef } from '@/lib/values/vocabulary';
import type { Row, Queryable } from '@/lib/platform/database/database';
import {
  authorize,
  authorizeKey,
  lockOrganization,
  reachOrganization,
  scopeOf,
  type Actor,
} from '@/lib/access';
import type { Context } from '@/lib/context';
import { isUuid } from '@/lib/values/ids';
import { notFound } from '@/lib/values/refusal';
import { recordChange } from '@/lib/audit';

export interface KeyView {
  id: string;
  name: string;
  /** The key's last characters. */
  hint: string;
  productId: string;
  environment: Environment;
  role: KeyRole;
  /** Set on a key that is confined to one organization. */
  organization: (OrganizationRef & { name: string }) | null;
  createdAt: Date;
}

export function toKeyView(key: Row.ApiKey, organization: Row.Organization | null): KeyView {
  return {
    id: key.id,
    name: key.name,
    hint: key.hint,
    productId: key.productId,
    environment: key.environment,
    role: key.role,
    organization: organization && {
      productId: organization.productId,
      externalId: organization.externalId,
      name: organization.name,
    },
    createdAt: key.createdAt,
  };
}

/** The keys confined to one organization or, without `ref`, all keys. Newest first. */
export async function listKeys(
  ctx: Context,
  actor: Actor,
  ref?: OrganizationRef,
): Promise<KeyView[]> {
  if (ref === undefined) authorize(actor, 'manage_installation');
  const organization =
    ref && (await reachOrganization(ctx, actor, ref, 'manage_organization_keys'));

  const keys = await ctx.db.apiKey.findMany({
    where: { organizationId: organization?.id },
    include: { organization: true },
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
  });
  return keys.map((key) => toKeyView(key, key.organization));
}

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
