import type { Actor } from '@/lib/access/actor';
import type { Product } from '@/lib/catalog/product';
import { randomText } from '@/lib/values/random-text';
import { Refusal } from '@/lib/values/refusal';
import type { Environment, KeyRole } from '@/lib/values/vocabulary';
import type { Row } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import { lockOrganization } from '@/lib/access/lock-organization';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { toKeyView, type KeyView } from './key-view';

const TOKEN_LENGTH = 40;
const HINT_LENGTH = 4;

export interface NewKey extends KeyView {
  /** Shown this once: only its hash is kept. */
  token: string;
}

interface KeyGrant {
  name: string | undefined;
  product: Product;
  environment: Environment;
  role: KeyRole;
  organization: Row.Organization | null;
}

/** The caller has authorized the actor. */
export async function issueKey(ctx: Context, actor: Actor, grant: KeyGrant): Promise<NewKey> {
  const { product, environment, role, organization } = grant;
  if (!product.environments.includes(environment)) {
    const message = `environment: ${product.name} has no ${environment} environment`;
    throw new Refusal('invalid_request', message, { field: 'environment' });
  }

  const token = `pb_${environment}_${randomText(TOKEN_LENGTH)}`;
  const hint = token.slice(-HINT_LENGTH);
  const name = grant.name ?? `${role} key …${hint}`;
  const organizationId = organization?.id ?? null;
  const now = ctx.clock.now();

  return ctx.db.$transaction(async (tx) => {
    if (organizationId !== null) await lockOrganization(tx, organizationId);
    const key = await tx.apiKey.create({
      data: {
        tokenHash: hashToken(token),
        hint,
        name,
        productId: product.id,
        environment,
        role,
        organizationId,
        createdAt: now,
      },
    });
    await recordChange(tx, actor, {
      at: now,
      organizationId,
      action: 'key_created',
      details: { name, product: product.id, environment, role },
    });
    return { ...toKeyView(key, organization), token };
  });
}
