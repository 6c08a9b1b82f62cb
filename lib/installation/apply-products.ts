// Puts product files in force. Asked to, it makes the folder the whole truth. At a start it applies
// only what has never been applied, as a process may restart with the files of an old deployment.
import { createHash } from 'node:crypto';
import type { Queryable } from '@/lib/platform/database/database';
import { changeCatalog, refreshCatalog, type Product, type Products } from '@/lib/catalog';
import { systemActor } from '@/lib/access';
import { recordChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { checkProducts } from './check-products';

interface ProductChanges {
  added: Product[];
  changed: Product[];
  removedIds: string[];
  /** Says where what stays in force differs from the folder. */
  remarks: string[];
  /** Whether this very folder has been applied before. */
  isKnownFolder: boolean;
}

const WAY_BACK = 'To put this folder in force, run `postbode products apply`.';

function folderDigest(files: Products): string {
  const digests = [...files.values()].map(({ source }) => source.digest).sort();
  return createHash('sha256').update(digests.join()).digest('hex');
}

function digestsOf(files: Products): string[] {
  return [folderDigest(files), ...[...files.values()].map(({ source }) => source.digest)];
}

/** What applying would change. It throws a SetupError if the result lacks something in use. */
async function findChanges(
  ctx: Context,
  db: Queryable,
  files: Products,
  { isStart }: { isStart: boolean },
): Promise<ProductChanges> {
  const stored = await db.productFile.findMany({ select: { productId: true, digest: true } });
  const inForce = new Map(stored.map(({ productId, digest }) => [productId, digest]));
  const seen = await db.appliedDigest.findMany({ where: { digest: { in: digestsOf(files) } } });
  const wasApplied = (digest: string): boolean => seen.some((row) => row.digest === digest);

  const isKnownFolder = wasApplied(folderDigest(files));
  const changes: ProductChanges = {
    added: [],
    changed: [],
    removedIds: [],
    remarks: [],
    isKnownFolder,
  };
  for (const file of files.values()) {
    const digest = inForce.get(file.id);
    if (digest === file.source.digest) continue;
    if (digest === undefined) changes.added.push(file);
    else if (!isStart || !wasApplied(file.source.digest)) changes.changed.push(file);
    else changes.remarks.push(`The file of "${file.id}" has since been replaced. ${WAY_BACK}`);
  }
  for (const id of inForce.keys()) {
    if (files.has(id)) continue;
    if (!isStart || !isKnownFolder) changes.removedIds.push(id);
    else changes.remarks.push(`The product "${id}" has since been added. ${WAY_BACK}`);
  }

  const result = new Map([...ctx.products].filter(([id]) => !changes.removedIds.includes(id)));
  for (const file of [...changes.added, ...changes.changed]) result.set(file.id, file);
  await checkProducts(ctx, db, result);
  return changes;
}

async function storeFile(tx: Queryable, file: Product, revision: bigint): Promise<void> {
  const { id: productId, source } = file;
  await tx.productFile.upsert({
    where: { productId },
    create: { productId, ...source },
    update: source,
  });
  // The file takes over an added type of the same name. The others are read anew, with its $defs.
  await tx.addedType.deleteMany({
    where: { productId, name: { in: [...file.eventTypes.keys()] } },
  });
  await tx.addedType.updateMany({ where: { productId }, data: { revision } });
}

function apply(
  ctx: Context,
  files: Products,
  options: { isStart: boolean },
): Promise<ProductChanges> {
  return changeCatalog(ctx, async (tx, revision) => {
    const changes = await findChanges(ctx, tx, files, options);
    const isFirst = (await tx.productFile.count()) === 0;
    const record = async (
      action: 'product_applied' | 'product_withdrawn',
      product: string,
    ): Promise<void> => {
      const change = { at: ctx.clock.now(), organizationId: null, action, details: { product } };
      if (!isFirst) await recordChange(tx, systemActor, change);
    };

    for (const file of [...changes.added, ...changes.changed]) {
      await storeFile(tx, file, revision);
      await record('product_applied', file.id);
    }
    for (const productId of changes.removedIds) {
      await tx.productFile.delete({ where: { productId } });
      await record('product_withdrawn', productId);
    }
    const data = digestsOf(files).map((digest) => ({ digest }));
    await tx.appliedDigest.createMany({ data, skipDuplicates: true });
    return changes;
  });
}

/** Puts exactly these files in force, or none of them. It is for the command line alone. */
export function applyProducts(ctx: Context, files: Products): Promise<ProductChanges> {
  return apply(ctx, files, { isStart: false });
}

/** What a start with these files would do. */
export async function previewStart(ctx: Context, files: Products): Promise<ProductChanges> {
  await refreshCatalog(ctx);
  return findChanges(ctx, ctx.db, files, { isStart: true });
}

export async function applyProductsAtStart(ctx: Context, files: Products): Promise<void> {
  // Most starts change nothing, and those need wait for no lock.
  let changes = await previewStart(ctx, files);
  if (!changes.isKnownFolder || changes.added.length > 0) {
    changes = await apply(ctx, files, { isStart: true });
  }
  // Another process may have applied them between the first two readings.
  await refreshCatalog(ctx);
  for (const remark of changes.remarks) ctx.log.warn(remark);
}

/** Lets a command use a new product file before any process has started with it. */
export async function applyProductIfNew(ctx: Context, productId: string): Promise<void> {
  const file = ctx.productFiles.get(productId);
  if (file === undefined || ctx.products.has(productId)) return;
  await applyProductsAtStart(ctx, new Map([...ctx.products, [productId, file]]));
}
