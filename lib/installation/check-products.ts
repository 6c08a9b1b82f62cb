import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '@/lib/values/group-by';
import { SetupError } from '@/lib/values/setup-error';
import type { Queryable } from '@/lib/platform/database/database';
import {
  eventTypeEntry,
  findTypeFaults,
  HTTPS_PORT,
  wordFault,
  type Product,
  type Products,
} from '@/lib/catalog';
import { maySendTo } from '@/lib/destinations';
import type { Context } from '@/lib/context';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';

const NAMES_SHOWN = 5;

/** One thing that a product file must go on offering, and who depends on it. */
interface Use {
  productId: string;
  kind: 'product' | 'plan' | 'mode';
  value: string;
  users: string[];
  userCount: number;
}

function readUses(db: Queryable): Promise<Use[]> {
  return db.$queryRaw<Use[]>`
    SELECT product_id AS "productId", kind, value, count(*)::int AS "userCount",
           (array_agg(who ORDER BY who DESC))[1:${NAMES_SHOWN}] AS users
    FROM (
      SELECT product_id, 'product' AS kind, product_id AS value, 'organization ' || external_id AS who
      FROM organizations
      UNION ALL
      SELECT product_id, 'product', product_id, 'key "' || name || '"' FROM api_keys
      UNION ALL
      SELECT product_id, 'plan', plan, 'organization ' || external_id FROM organizations
      UNION ALL
      SELECT product_id, 'mode', mode::text, 'endpoint ' || e.id || ' of ' || o.external_id
      FROM endpoints e JOIN organizations o ON o.id = e.organization_id
      WHERE e.deleted_at IS NULL
    ) uses
    WHERE product_id <> ${ALERT_PRODUCT_ID}
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`;
}

function wordUse({ users, userCount }: Pick<Use, 'users' | 'userCount'>): string {
  const others = userCount > users.length ? ` and ${userCount - users.length} more` : '';
  return `is in use by ${users.join(', ')}${others}`;
}

function findFault(ctx: Context, products: Products, use: Use): string | null {
  const { productId, kind, value } = use;
  const product = products.get(productId);
  const inUse = wordUse(use);

  if (product === undefined) {
    if (kind !== 'product') return null;
    return (
      `The product "${productId}" has no file in ${ctx.config.productsDir}, but ${inUse}. Put its ` +
      `file back, or erase all its data with \`postbode products remove ${productId}\`.`
    );
  }
  if (kind === 'plan' && !product.plans.has(value)) {
    return (
      `The plan "${value}" is not in the file of "${productId}", but ${inUse}. Put it back, ` +
      'move those organizations to another plan, and then remove it.'
    );
  }
  if (kind === 'mode' && !product.modes.some((mode) => mode === value)) {
    return (
      `The mode "${value}" is not in the file of "${productId}", but ${inUse}. Put it back, ` +
      'change or delete those endpoints, and then remove it.'
    );
  }
  return null;
}

/** Only for endpoints that can be reached today, so one that was cut off otherwise stops nothing. */
async function findPortFaults(ctx: Context, db: Queryable, product: Product): Promise<string[]> {
  const before = ctx.products.get(product.id);
  if (before === undefined || isDeepStrictEqual(before.ports, product.ports)) return [];

  const endpoints = await db.endpoint.findMany({
    where: { deletedAt: null, mode: { not: 'poll' }, organization: { productId: product.id } },
    select: { id: true, urlOrigin: true, organization: { select: { externalId: true } } },
  });
  const reaches = ({ ports }: Product, origin: string): boolean =>
    maySendTo(new URL(origin), ctx.config.allowedOrigins, ports);
  const cutOff = endpoints.filter(
    ({ urlOrigin }) => reaches(before, urlOrigin) && !reaches(product, urlOrigin),
  );

  const byPort = groupBy(cutOff, ({ urlOrigin }) => new URL(urlOrigin).port || HTTPS_PORT);
  return [...byPort].map(([port, all]) => {
    const users = all
      .slice(0, NAMES_SHOWN)
      .map(({ id, organization }) => `endpoint ${id} of ${organization.externalId}`);
    return (
      `The port ${port} is not in the file of "${product.id}", but ` +
      `${wordUse({ users, userCount: all.length })}. Put it back, change or delete those ` +
      'endpoints, and then remove it.'
    );
  });
}

/** A changed file must still have room for the types that were added beside it. */
async function findAddedTypeFaults(
  ctx: Context,
  db: Queryable,
  product: Product,
): Promise<string[]> {
  if (product === ctx.products.get(product.id)) return [];
  const added = await db.addedType.findMany({ where: { productId: product.id, archivedAt: null } });

  return added
    .filter(({ name }) => !product.eventTypes.has(name))
    .flatMap(({ name, json }) =>
      findTypeFaults(product, name, eventTypeEntry.parse(JSON.parse(json))).map(
        (fault) =>
          `The file of "${product.id}" does not fit the type "${name}", which was added through ` +
          `the API (${wordFault(fault)}). Change or delete that type first.`,
      ),
    );
}

/** Throws a SetupError if these products lack something that the database uses. */
export async function checkProducts(
  ctx: Context,
  db: Queryable,
  products: Products,
): Promise<void> {
  const uses = await readUses(db);
  const faults = uses.map((use) => findFault(ctx, products, use)).filter((fault) => fault !== null);
  for (const product of products.values()) {
    faults.push(...(await findPortFaults(ctx, db, product)));
    faults.push(...(await findAddedTypeFaults(ctx, db, product)));
  }
  if (faults.length > 0) throw new SetupError(faults.join('\n'));
}
