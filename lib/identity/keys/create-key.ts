import { isDeepStrictEqual } from 'node:util';
import {
  authorize,
  holdRequest,
  lockOrganization,
  reachOrganization,
  type Actor,
  type HeldRequest,
} from '@/lib/access';
import { productById, type Product } from '@/lib/catalog';
import type { Fields, FromForm } from '@/lib/values/edit';
import { randomText } from '@/lib/values/random-text';
import { Refusal } from '@/lib/values/refusal';
import {
  environments,
  keyRoles,
  type Environment,
  type KeyRole,
  type OrganizationRef,
} from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import { recordChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { deleteKey, toKeyView, type KeyView } from './manage-keys';
import { z } from 'zod';
import { nameInput } from '@/lib/values/name';
import { parseInput } from '@/lib/values/parse-input';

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

/** What a form's request made. Null once the form was closed without showing a key. */
type Issued = { id: string; token: string; settings: Fields } | null;

/** A key that staff make for a customer is the customer's, whatever becomes of its maker. */
function memberIdOf(actor: Actor, organizationId: number | null): string | null {
  if (actor.kind !== 'user' || organizationId === null) return null;
  return actor.memberships.has(organizationId) ? actor.userId : null;
}

async function storeKey(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { product, environment, role, organization, ...grant }: KeyGrant,
): Promise<NewKey> {
  const token = `pb_${environment}_${randomText(TOKEN_LENGTH)}`;
  const hint = token.slice(-HINT_LENGTH);
  const name = grant.name ?? `${role} key …${hint}`;
  const organizationId = organization?.id ?? null;
  const now = ctx.clock.now();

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
      memberId: memberIdOf(actor, organizationId),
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
}

async function holdKeyRequest(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { requestId }: FromForm,
): Promise<HeldRequest<Issued> & { key: Row.ApiKey | null }> {
  const held = await holdRequest<Issued>(ctx, tx, { actor, requestId, about: ['key'] });
  const key = held.earlier ? await tx.apiKey.findUnique({ where: { id: held.earlier.id } }) : null;
  return { ...held, key };
}

/**
 * A repeated request gets the same key. If its form was corrected in between, a new key takes the
 * place of the one that nobody saw. The caller has authorized the actor.
 */
async function issueKey(
  ctx: Context,
  actor: Actor,
  grant: KeyGrant,
  form: FromForm,
): Promise<NewKey> {
  const { product, environment, role, organization } = grant;
  if (!product.environments.includes(environment)) {
    const message = `environment: ${product.name} has no ${environment} environment`;
    throw new Refusal('invalid_request', message, { field: 'environment' });
  }
  const settings = {
    name: grant.name ?? null,
    product: product.id,
    environment,
    role,
    organization: organization?.id ?? null,
  };

  return ctx.db.$transaction(async (tx) => {
    const { earlier, key, remember } = await holdKeyRequest(ctx, tx, actor, form);
    if (earlier === null) throw new Refusal('conflict', 'This request for a key was cancelled.');
    if (earlier !== undefined && key !== null) {
      if (isDeepStrictEqual(earlier.settings, settings)) {
        return { ...toKeyView(key, organization), token: earlier.token };
      }
      await deleteKey(ctx, tx, actor, key);
    }

    const made = await storeKey(ctx, tx, actor, grant);
    await remember({ id: made.id, token: made.token, settings });
    return made;
  });
}

/**
 * For a form that was closed before it showed its key: revokes that key, or keeps it from being
 * made. It needs no role, as it reaches only what this actor asked for with this request id.
 */
export async function cancelKeyRequest(ctx: Context, actor: Actor, form: FromForm): Promise<void> {
  await ctx.db.$transaction(async (tx) => {
    const { key, remember } = await holdKeyRequest(ctx, tx, actor, form);
    if (key !== null) await deleteKey(ctx, tx, actor, key);
    await remember(null);
  });
}

export const createKeyInput = z.strictObject({
  name: nameInput.optional(),
  product: z.string(),
  environment: z.enum(environments),
  role: z.enum(keyRoles),
});

/** Makes a key for all organizations of a product. */
export async function createKey(
  ctx: Context,
  actor: Actor,
  input: unknown,
  form: FromForm = {},
): Promise<NewKey> {
  authorize(actor, 'manage_installation');
  const { name, product: productId, environment, role } = parseInput(createKeyInput, input);

  const product = ctx.products.get(productId);
  if (product === undefined) {
    const message = `product: must be one of ${[...ctx.products.keys()].join(', ')}`;
    throw new Refusal('invalid_request', message, { field: 'product' });
  }
  return issueKey(ctx, actor, { name, product, environment, role, organization: null }, form);
}

export const createOrganizationKeyInput = z.strictObject({
  name: nameInput.optional(),
  environment: z.enum(environments).default('live'),
});

/** Makes a `read` key that sees this organization alone, such as for an owner's MCP client. */
export async function createOrganizationKey(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<NewKey> {
  const organization = await reachOrganization(ctx, actor, ref, 'manage_organization_keys');
  const { name, environment } = parseInput(createOrganizationKeyInput, input);
  const product = productById(ctx.products, organization.productId);
  return issueKey(ctx, actor, { name, product, environment, role: 'read', organization }, form);
}
