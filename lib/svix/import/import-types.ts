// Copies the event types. Of a type that differs, the side that changed it last wins.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Actor } from '@/lib/access';
import { productById, typeToPublish, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { wordRefusal, type ImportTarget } from '@/lib/import';
import { checkEventType, putEventType, readTypeTimes } from '@/lib/installation';
import { toEntry, typeDefaults, typeIn } from '../event-type';
import type { Counts, Report } from './report';
import type { Source } from './source';

const typeOut = typeIn.extend({ name: z.string(), updatedAt: z.coerce.date() });

async function importType(
  ctx: Context,
  actor: Actor,
  { product, dryRun }: ImportTarget,
  { name, updatedAt, ...type }: z.output<typeof typeOut>,
  note: (message: string) => void,
): Promise<keyof Counts> {
  const before = product.eventTypes.get(name) ?? product.archivedTypes.get(name);
  if (before?.addedJson === null) {
    note('is in the product file, and stays as it is there.');
    return 'unchanged';
  }
  if (type.featureFlags?.length || type.featureFlag) {
    note('its feature flags hide nothing here, so every customer sees it.');
  }

  const archived = type.archived ?? false;
  const entry = JSON.stringify(toEntry(product, name, { ...typeDefaults, ...type }));
  if (before !== undefined) {
    const isSame = isDeepStrictEqual(JSON.parse(entry), withNullsOf(entry, before.addedJson));
    if (isSame && archived === product.archivedTypes.has(name)) return 'unchanged';
    const [here] = await readTypeTimes(ctx, actor, product.id, [name]);
    if (here?.updatedAt && here.updatedAt > updatedAt) {
      note('was changed in Postbode later than at Svix, and is left as it is.');
      return 'unchanged';
    }
  }
  if (dryRun) checkEventType(product, name, entry);
  else await putEventType(ctx, actor, product.id, name, entry, { archived });
  return before === undefined ? 'added' : 'changed';
}

/** A type is saved without its fields that are null. */
function withNullsOf(entry: string, saved: string): object {
  const nulls = Object.entries(JSON.parse(entry) as object).filter(([, value]) => value === null);
  return { ...Object.fromEntries(nulls), ...(JSON.parse(saved) as object) };
}

/** Answers the product with its new types. After a dry run, that is as it would have been. */
export async function importTypes(
  ctx: Context,
  actor: Actor,
  target: ImportTarget,
  source: Source,
  report: Report,
): Promise<Product> {
  const { product, dryRun } = target;
  const eventTypes = new Map(product.eventTypes);
  const query = { include_archived: 'true', with_content: 'true' };
  for await (const page of source.pages('/event-type', typeOut, { query })) {
    for (const type of page) {
      const subject = `type ${type.name}`;
      try {
        const outcome = await importType(ctx, actor, target, type, (message) =>
          report.note(subject, message),
        );
        report.totals.types[outcome] += 1;
        if (outcome === 'unchanged') continue;
        if (type.archived) eventTypes.delete(type.name);
        else eventTypes.set(type.name, typeToPublish(product, type.name));
      } catch (error) {
        report.refuse(subject, wordRefusal(error));
      }
    }
  }
  return dryRun ? { ...product, eventTypes } : productById(ctx.products, product.id);
}
