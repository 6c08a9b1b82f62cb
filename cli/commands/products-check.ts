import { resolve } from 'node:path';
import { z } from 'zod';
import { readSettings } from '@/lib/config';
import { groupBy } from '@/lib/values/group-by';
import { findAnnotations, listTypes, loadProducts, type Product } from '@/lib/catalog';

/** A misspelt keyword is among these, so each is named with the first place where it stands. */
function printAnnotations({ $defs, eventTypes }: Product): void {
  const annotations = [
    ...findAnnotations({ $defs }, []),
    ...[...eventTypes].flatMap(([name, { schema }]) =>
      findAnnotations(schema, ['eventTypes', name, 'schema']),
    ),
  ];
  if (annotations.length > 0) console.log('  annotations, which check nothing:');

  const byName = groupBy(annotations, ({ kind, name }) => `${kind} ${JSON.stringify(name)}`);
  for (const [name, [first, ...others]] of byName) {
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    console.log(`    ${name} at ${z.core.toDotPath(first?.path ?? [])}${more}`);
  }
}

export function productsCheck(folder: string | undefined): void {
  const dir = folder === undefined ? readSettings().productsDir : resolve(folder);
  for (const product of loadProducts(dir).values()) {
    console.log(`${product.id} (${product.name}) is in order.`);
    console.log(`  types: ${listTypes(product)}`);
    console.log(`  modes: ${product.modes.join(', ')}`);
    console.log(`  plans: ${[...product.plans.keys()].join(', ')}`);
    printAnnotations(product);
  }
}
