// The products in force live in the database, so that all processes have the same. Each keeps a
// copy in `ctx.products`, and reads only what has changed since.
import { SECOND } from '@/lib/values/time';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import type { Queryable, RawSql } from '@/lib/platform/database/database';
import { Signal } from '@/lib/platform/signal';
import type { Context } from '@/lib/context';
import { toEventType } from './event-type';
import type { EventType, Product } from './product';
import { eventTypeEntry } from './product-file';
import { parseStoredProduct } from './product-file-parser';

const CHANNEL = 'catalog';
/** A notification is heard at once. This is for when it is lost with its connection. */
const LOOK_EVERY_MS = 10 * SECOND;

/** `json` is null where this process has the text already. */
type StoredFile = { digest: string; json: string | null };
type StoredType = { productId: string; name: string; isArchived: boolean; json: string | null };

function withAddedTypes(product: Product, stored: readonly StoredType[]): Product {
  const eventTypes = new Map([...product.eventTypes].filter(([, type]) => type.addedJson === null));
  const archivedTypes = new Map<string, EventType>();

  for (const { productId, name, isArchived, json } of stored) {
    if (productId !== product.id || eventTypes.has(name)) continue;
    const type =
      json === null
        ? (product.eventTypes.get(name) ?? product.archivedTypes.get(name))
        : {
            ...toEventType(eventTypeEntry.parse(JSON.parse(json)), json, product.$defs),
            addedJson: json,
          };
    if (type !== undefined) (isArchived ? archivedTypes : eventTypes).set(name, type);
  }
  return { ...product, eventTypes, archivedTypes };
}

/** Brings `ctx.products` up to date. In a transaction, call it before changing the catalog. */
export async function refreshCatalog(ctx: Context, db: RawSql = ctx.db): Promise<void> {
  const { catalogRevision, products, productFiles } = ctx;
  const known = [...productFiles.values(), ...products.values()];
  const byDigest = new Map(known.map((product) => [product.source.digest, product]));

  const [stored] = await db.$queryRaw<
    { revision: number; files: StoredFile[] | null; types: StoredType[] | null }[]
  >`
    SELECT revision::float8 AS revision,
      (
        SELECT json_agg(json_build_object(
          'digest', digest,
          'json', CASE WHEN digest <> ALL(${[...byDigest.keys()]}::text[]) THEN file.json END
        ) ORDER BY product_id)
        FROM product_files file
      ) AS files,
      (
        SELECT json_agg(json_build_object(
          'productId', product_id, 'name', name, 'isArchived', archived_at IS NOT NULL,
          'json', CASE WHEN added.revision > ${catalogRevision}::float8 THEN added.json END
        ) ORDER BY name)
        FROM added_types added
      ) AS types
    FROM catalog WHERE revision > ${catalogRevision}::float8`;
  // A later reading may have come back first.
  if (stored === undefined || stored.revision <= ctx.catalogRevision) return;

  const files = stored.files?.map(
    ({ digest, json }) => byDigest.get(digest) ?? parseStoredProduct(json ?? ''),
  );
  // Until a process has started, nothing has been applied, and the folder stands.
  const inForce = files ?? [...products.values()];
  ctx.products = new Map(
    inForce.map((file) => [file.id, withAddedTypes(file, stored.types ?? [])]),
  );
  ctx.catalogRevision = stored.revision;
}

/** Brings `ctx.products` up to date, and lets nobody change the catalog until the transaction ends. */
export async function holdCatalog(ctx: Context, tx: RawSql): Promise<void> {
  const [held] = await tx.$queryRaw<{ revision: number }[]>`
    SELECT revision::float8 AS revision FROM catalog FOR SHARE`;
  if (held?.revision !== ctx.catalogRevision) await refreshCatalog(ctx, tx);
}

/**
 * Runs one change at a time, with `ctx.products` up to date, and tells every process. A revision
 * follows the database's clock, so that it also rises after a backup has been restored.
 */
export async function changeCatalog<Result>(
  ctx: Context,
  change: (tx: Queryable, revision: bigint) => Promise<Result>,
): Promise<Result> {
  const result = await ctx.db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT FROM catalog FOR UPDATE`;
    await refreshCatalog(ctx, tx);
    await tx.$executeRaw`
      UPDATE catalog SET revision = greatest(revision + 1, extract(epoch FROM now()) * 1000)`;
    await tx.$executeRaw`SELECT pg_notify(${ctx.channel(CHANNEL)}, '')`;
    const { revision } = await tx.catalog.findFirstOrThrow();
    return change(tx, revision);
  });
  await refreshCatalog(ctx);
  return result;
}

/** Keeps `ctx.products` up to date until `stop`. It never rejects. */
export async function followCatalog(ctx: Context, stop: AbortSignal): Promise<void> {
  const news = new Signal();
  const ring = (): void => news.ring();
  stop.addEventListener('abort', ring, { once: true });
  const listening = ctx.listen(
    { handlers: { [ctx.channel(CHANNEL)]: ring }, onConnect: ring },
    stop,
  );

  let hasWarned = false;
  while (!stop.aborted) {
    let isCurrent = false;
    try {
      await refreshCatalog(ctx);
      isCurrent = true;
      hasWarned = false;
    } catch (err) {
      if (!hasWarned && !stop.aborted && !isDatabaseOutage(err)) {
        ctx.log.error({ err }, 'The changed products cannot be read, so the old ones stay');
        hasWarned = true;
      }
    }
    await news.wait(isCurrent ? LOOK_EVERY_MS : SECOND);
  }
  await listening;
}
