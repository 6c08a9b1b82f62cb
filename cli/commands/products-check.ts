import { resolve } from 'node:path';
import { readSettings } from '@/lib/config';
import { loadProducts } from '@/lib/catalog/load-products';

export function productsCheck(folder: string | undefined): void {
  const dir = folder === undefined ? readSettings().productsDir : resolve(folder);
  for (const { id, name, eventTypes, modes, plans } of loadProducts(dir).values()) {
    console.log(`${id} (${name}) is in order.`);
    console.log(`  types: ${[...eventTypes.keys()].join(', ')}`);
    console.log(`  modes: ${modes.join(', ')}`);
    console.log(`  plans: ${[...plans.keys()].join(', ')}`);
  }
}
