import { resolve } from 'node:path';
import { readSettings } from '@/lib/config';
import type { Context } from '@/lib/context';
import { applyProducts, checkSecret } from '@/lib/installation';
import { withMigratedDatabase } from '../command-context';

async function apply(ctx: Context): Promise<void> {
  await checkSecret(ctx);
  const { added, changed, removedIds } = await applyProducts(ctx, ctx.productFiles);
  for (const file of ctx.productFiles.values()) {
    if (added.includes(file)) console.log(`${file.id} was added, and is now in use.`);
    else if (changed.includes(file)) console.log(`${file.id} was changed, and is now in use.`);
    else console.log(`${file.id} is unchanged.`);
  }
  for (const id of removedIds) console.log(`${id} has no file any more, and is no longer in use.`);
}

export function productsApply(stopping: AbortSignal, folder: string | undefined): Promise<void> {
  const settings = readSettings();
  const productsDir = folder === undefined ? settings.productsDir : resolve(folder);
  return withMigratedDatabase(stopping, apply, { ...settings, productsDir });
}
