// How far operations have come, for those within whose reach they lie as a whole.
import { z } from 'zod';
import { authorizeKey, isCustomer, scopeOf, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { toOrganizationLabel, type OrganizationLabel } from '@/lib/history';
import type { Prisma, Row } from '@/lib/platform/database/database';
import { isUuid } from '@/lib/values/ids';
import { parseInput, storableText } from '@/lib/values/parse-input';
import { notFound } from '@/lib/values/refusal';
import { addMs, MINUTE } from '@/lib/values/time';

/** How long the dashboard goes on showing an operation that has ended. */
const SHOWN_AFTER_END_MS = 15 * MINUTE;
const MAX_RUNNING_SHOWN = 10;
const MAX_ENDED_SHOWN = 3;

export interface OperationView extends Pick<
  Row.Operation,
  'id' | 'kind' | 'total' | 'done' | 'arrived' | 'endpointId' | 'createdAt' | 'endedAt'
> {
  /** One that was cut short is finished too, so that whoever waits for it need know nothing else. */
  status: 'running' | 'finished';
  /** `pause` also stands for the endpoint's deletion. */
  stoppedBy: 'pause' | 'quota' | null;
  organization: OrganizationLabel | null;
  origin: string | null;
}

const include = { organization: true, endpoint: { select: { urlOrigin: true } } } as const;

function toView(row: Prisma.OperationGetPayload<{ include: typeof include }>): OperationView {
  const { id, kind, done, arrived, endpointId, createdAt, endedAt } = row;
  const byQuota = row.leftForQuota ? 'quota' : null;
  return {
    ...{ id, kind, done, arrived, endpointId, createdAt, endedAt },
    status: row.status === 'running' ? 'running' : 'finished',
    stoppedBy: row.status === 'stopped' ? 'pause' : byQuota,
    // More may fit than a recovery counted, if a new hour begins meanwhile.
    total: Math.max(row.total, done),
    organization: row.organization && toOrganizationLabel(row.organization),
    origin: row.endpoint?.urlOrigin ?? null,
  };
}

function operationScope(actor: Actor): Prisma.OperationWhereInput {
  const { productId, environment, organizationIds } = scopeOf(actor);
  return {
    productId: productId ?? undefined,
    environment: environment ?? undefined,
    organizationId: organizationIds === null ? undefined : { in: organizationIds },
  };
}

export async function getOperation(ctx: Context, actor: Actor, id: string): Promise<OperationView> {
  authorizeKey(actor, 'read');
  const where = { id, ...operationScope(actor) };
  const row = isUuid(id) ? await ctx.db.operation.findFirst({ where, include }) : null;
  if (row === null) throw notFound('operation');
  return toView(row);
}

const recentQuery = z.object({
  product: storableText.optional(),
  organization: storableText.optional(),
  /** Only the replays to these endpoints, whose cards tell of their recoveries by themselves. */
  replaysTo: z.array(z.guid()).optional(),
});

/** Those that are running and the last that have ended, newest first, as far as they may bear on a place. */
export async function listRecentOperations(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<OperationView[]> {
  authorizeKey(actor, 'read');
  const { product, organization, replaysTo } = parseInput(recentQuery, query);
  const AND: Prisma.OperationWhereInput[] = [operationScope(actor), { total: { gt: 0 } }];
  AND.push({ OR: [{ organizationId: null }, { organization: isCustomer }] });
  if (product) AND.push({ OR: [{ productId: null }, { productId: product }] });
  if (organization) {
    AND.push({ OR: [{ organizationId: null }, { organization: { externalId: organization } }] });
  }
  if (replaysTo) AND.push({ kind: 'replay', endpointId: { in: replaysTo } });

  const read = (where: Prisma.OperationWhereInput, take: number) =>
    ctx.db.operation.findMany({ where: { AND, ...where }, include, orderBy: { id: 'desc' }, take });
  const running = await read({ status: 'running' }, MAX_RUNNING_SHOWN);
  const endedAt = { gt: addMs(ctx.clock.now(), -SHOWN_AFTER_END_MS) };
  const others = { notIn: running.map(({ id }) => id) };
  return [...running, ...(await read({ endedAt, id: others }, MAX_ENDED_SHOWN))].map(toView);
}
