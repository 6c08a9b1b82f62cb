import { SetupError } from '@/lib/values/setup-error';
import type { Context } from '@/lib/context';

const NAMES_SHOWN = 5;

/** One thing that a product file must go on offering, and who depends on it. */
interface Use {
  productId: string;
  kind: 'product' | 'plan' | 'mode';
  value: string;
  users: string[];
  userCount: number;
}

function readUses(ctx: Context): Promise<Use[]> {
  return ctx.db.$queryRaw<Use[]>`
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
      SELECT product_id, 'mode', mode::text, 'endpoint ' || e.id || ' of ' || external_id
      FROM endpoints e JOIN organizations o ON o.id = e.organization_id
      WHERE e.deleted_at IS NULL
    ) uses
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`;
}

function findFault(ctx: Context, { productId, kind, value, users, userCount }: Use): string | null {
  const product = ctx.products.get(productId);
  const others = userCount > users.length ? ` and ${userCount - users.length} more` : '';
  const inUse = `is in use by ${users.join(', ')}${others}`;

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

/** Throws a SetupError if the product files lack something that the database uses. */
export async function checkProducts(ctx: Context): Promise<void> {
  const uses = await readUses(ctx);
  const faults = uses.map((use) => findFault(ctx, use)).filter((fault) => fault !== null);
  if (faults.length > 0) throw new SetupError(faults.join('\n'));
}
