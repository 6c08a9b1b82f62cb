import { z } from 'zod';
import {
  authorize,
  createOnce,
  lockOrganization,
  reachProduct,
  scopeOf,
  type Actor,
} from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { lockHistory } from '@/lib/delivery';
import {
  checkNewEndpoint,
  createEndpointInput,
  insertEndpoints,
  readEndpointViews,
  removeEndpoint,
  type EndpointView,
} from '@/lib/endpoints';
import type { Prisma, Queryable } from '@/lib/platform/database/database';
import { eraseOrganization } from '@/lib/retention';
import { ALERT_PRODUCT_ID, alertFormats, alertTypes, ALL_PRODUCTS } from '@/lib/values/alerts';
import type { FromForm } from '@/lib/values/edit';
import { isUuid, newUuid } from '@/lib/values/ids';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { notFound, Refusal } from '@/lib/values/refusal';
import { environments } from '@/lib/values/vocabulary';

/** For one product, or for all. Each alert is written once for each, while a customer is locked. */
const MAX_ALERT_ENDPOINTS = 20;

export const createAlertEndpointInput = z.strictObject({
  url: z
    .string()
    .describe(
      'It must start with https://, and have a public host name and no user name or password.',
    ),
  event_types: z
    .array(z.string())
    .nullish()
    .describe(
      `Choose from ${alertTypes.join(', ')}, or give a pattern such as endpoint.*. The default is all.`,
    ),
  format: z.enum(alertFormats).optional().describe('By default, it is detected from the URL.'),
  product: z.string().optional().describe("A key's alert endpoints watch its own product."),
  environment: z
    .enum(environments)
    .optional()
    .describe("A key's alert endpoints watch its own environment."),
});

export const listAlertEndpointsQuery = z.object({
  limit: pageLimit,
  cursor: z.guid('is not a cursor of this list').optional(),
});

export interface AlertEndpointView extends EndpointView {
  /** The product whose customers it hears of. Null for all. */
  watches: string | null;
}

/** A key reaches only those that hear of no more than it may see itself. */
function reachAlertEndpoints(actor: Actor): Prisma.EndpointWhereInput {
  authorize(actor, 'manage_alerts');
  const { productId, environment } = scopeOf(actor);
  return {
    environment: environment ?? undefined,
    organization: { productId: ALERT_PRODUCT_ID, externalId: productId ?? undefined },
  };
}

async function readViews(
  ctx: Context,
  actor: Actor,
  where: Prisma.EndpointWhereInput,
): Promise<AlertEndpointView[]> {
  return (await readEndpointViews(ctx, actor, where)).map((view) => {
    const { externalId } = view.organization;
    return { ...view, watches: externalId === ALL_PRODUCTS ? null : externalId };
  });
}

/** It is made for its first alert endpoint, so an installation without any has none. */
async function lockInternalOrganization(
  tx: Queryable,
  watches: string,
  now: Date,
): Promise<number> {
  const ref = { productId: ALERT_PRODUCT_ID, externalId: watches };
  const data = { ...ref, name: 'Alerts', plan: 'internal', createdAt: now };
  await tx.organization.createMany({ data, skipDuplicates: true });
  const { id } = await tx.organization.findFirstOrThrow({ where: ref });
  await lockOrganization(tx, id);
  return id;
}

async function refuseIfFull(tx: Queryable, organizationId: number): Promise<void> {
  const limit = MAX_ALERT_ENDPOINTS;
  if ((await tx.endpoint.count({ where: { organizationId, deletedAt: null } })) < limit) return;
  const message = `A product can have ${limit} alert endpoints. Delete one first.`;
  throw new Refusal('too_many_endpoints', message, { values: { limit } });
}

export async function createAlertEndpoint(
  ctx: Context,
  actor: Actor,
  input: unknown,
  { requestId }: FromForm = {},
): Promise<AlertEndpointView & { secret: string }> {
  authorize(actor, 'manage_alerts');
  const { product: named, ...wanted } = parseInput(createAlertEndpointInput, input);
  const productId = named ?? scopeOf(actor).productId;
  const watched = productId === null ? null : reachProduct(ctx, actor, productId, 'manage_alerts');
  const offered = actor.kind === 'key' ? [actor.environment] : watched?.environments;

  const product = productById(ctx.products, ALERT_PRODUCT_ID);
  const settings = checkNewEndpoint(
    ctx,
    product,
    offered ?? environments,
    createEndpointInput.parse(wanted),
  );
  // A form that was corrected after a lost answer asks for another alert endpoint.
  const request = { actor, requestId, about: ['alert endpoint', productId, wanted] };

  const { id, secret } = await createOnce(ctx, request, async (tx) => {
    const now = ctx.clock.now();
    const organizationId = await lockInternalOrganization(tx, productId ?? ALL_PRODUCTS, now);
    await refuseIfFull(tx, organizationId);
    const endpoint = { id: newUuid(now), organizationId, settings, isSecretGiven: false };
    await insertEndpoints(ctx, tx, actor, product, [endpoint]);
    return { id: endpoint.id, secret: settings.secret };
  });

  const [view] = await readViews(ctx, actor, { id });
  if (view === undefined) throw notFound('endpoint');
  return { ...view, secret };
}

/** Newest first. */
export async function listAlertEndpoints(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<Page<AlertEndpointView>> {
  const reached = reachAlertEndpoints(actor);
  const { limit, cursor } = parseInput(listAlertEndpointsQuery, query);
  const views = await readViews(ctx, actor, { ...reached, id: { lt: cursor } });
  return toPage(views, limit, (view) => view.id);
}

export async function deleteAlertEndpoint(ctx: Context, actor: Actor, id: string): Promise<void> {
  const where = { ...reachAlertEndpoints(actor), id, deletedAt: null };
  const endpoint = isUuid(id) ? await ctx.db.endpoint.findFirst({ where }) : null;
  if (endpoint === null) throw notFound('endpoint');
  await removeEndpoint(ctx, actor, endpoint);
}

/** Erases those of one product, with their history. Its customers must be gone, to raise no more. */
export async function eraseAlertEndpoints(ctx: Context, productId: string): Promise<void> {
  const where = { productId: ALERT_PRODUCT_ID, externalId: productId };
  const organization = await ctx.db.organization.findFirst({ where });
  if (organization === null) return;

  await ctx.db.$transaction(async (tx) => {
    await lockHistory(tx, organization.id);
    await lockOrganization(tx, organization.id);
    await eraseOrganization(ctx, tx, organization.id);
  });
}
