import { PING_TYPE } from '@/lib/values/vocabulary';
import type { ProductFault, ProductFile } from './product-file';

const OWN_BODY_TYPES = [PING_TYPE, 'test', 'summary'];
const BATCH_MEMBERS = ['type', 'id', 'dropped'];
const SUMMARY_MEMBERS = ['type', 'id', 'from', 'to'];

type Faults = Generator<ProductFault>;

function* typeNameFaults(file: ProductFile): Faults {
  const hasBatchesAndEvents = file.modes.includes('batch') && file.modes.includes('event');
  for (const type of Object.keys(file.eventTypes)) {
    const path = ['eventTypes', type];
    if (OWN_BODY_TYPES.includes(type)) {
      yield { path, message: "collides with the type of Postbode's own bodies" };
    } else if (file.modes.includes('summary') && SUMMARY_MEMBERS.includes(type)) {
      yield { path, message: 'collides with a member that every summary has' };
    } else if (hasBatchesAndEvents && type === file.noun.plural) {
      yield { path, message: 'collides with the type of a batch, which is noun.plural' };
    }
  }
}

function* batchFaults(file: ProductFile): Faults {
  const { plural } = file.noun;
  if ([...BATCH_MEMBERS, ...OWN_BODY_TYPES].includes(plural)) {
    const message = `"${plural}" collides with a member of a batch, or with the type of another body`;
    yield { path: ['noun', 'plural'], message };
  }

  const itemNames = ['at'];
  for (const key of ['batchTypeField', 'batchIdField'] as const) {
    const name = file[key];
    if (name === undefined) continue;
    if (itemNames.includes(name)) {
      yield { path: [key], message: `"${name}" is already a member of every batch item` };
    }
    itemNames.push(name);
  }

  for (const [type, { fields, schema, example }] of Object.entries(file.eventTypes)) {
    const namesByKey = {
      fields: fields ?? [],
      schema: Array.isArray(schema?.required) ? schema.required : [],
      example: Object.keys(example ?? {}),
    };
    for (const [key, names] of Object.entries(namesByKey)) {
      for (const name of itemNames.filter((itemName) => names.includes(itemName))) {
        const message = `"${name}" collides with a member that every batch item has`;
        yield { path: ['eventTypes', type, key], message };
      }
    }
  }
}

/** Whether all that is at the path passes, as it is listed or lies below a listed field. */
function passesWhole(fields: readonly string[], path: string): boolean {
  return fields.some((field) => field === path || path.startsWith(`${field}.`));
}

/** The names that a schema requires, and those that it requires within them, as paths. */
function requiredPaths(schema: unknown, prefix = ''): string[] {
  const { required, properties, items } = Object(schema) as Record<string, unknown>;
  const names = Array.isArray(required) ? required.map(String) : [];
  const children = Object.entries(Object(properties) as Record<string, unknown>);
  return [
    ...names.map((name) => prefix + name),
    ...children
      .filter(([name]) => names.includes(name))
      .flatMap(([name, child]) => requiredPaths(child, `${prefix}${name}.`)),
    ...(items === undefined ? [] : requiredPaths(items, prefix)),
  ];
}

function pathsIn(value: unknown, prefix = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, prefix));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) => [
    prefix + name,
    ...pathsIn(child, `${prefix}${name}.`),
  ]);
}

/** The paths that `fields` removes, without those that go with their parent. */
function removedPaths(fields: readonly string[], paths: string[]): string[] {
  const leadsToField = (path: string): boolean => fields.some((one) => one.startsWith(`${path}.`));
  const removed = [...new Set(paths)].filter(
    (path) => !passesWhole(fields, path) && !leadsToField(path),
  );
  return removed.filter((path) => !removed.some((parent) => path.startsWith(`${parent}.`)));
}

/** A member that `fields` removes can be neither required, nor shown, nor searched. */
function* removedMemberFaults(file: ProductFile): Faults {
  for (const [type, { fields, schema, example }] of Object.entries(file.eventTypes)) {
    if (fields === undefined) continue;
    const pathsByKey = { schema: requiredPaths(schema), example: pathsIn(example) };
    for (const [key, paths] of Object.entries(pathsByKey)) {
      for (const name of removedPaths(fields, paths)) {
        const message = `"${name}" is not in fields, so it is removed from every event`;
        yield { path: ['eventTypes', type, key], message };
      }
    }
  }

  const types = Object.values(file.eventTypes);
  for (const name of file.referenceFields) {
    if (types.some(({ fields }) => fields === undefined || passesWhole(fields, name))) continue;
    yield { path: ['referenceFields'], message: `"${name}" is in no type's fields` };
  }
}

function* translationFaults(file: ProductFile): Faults {
  for (const [language, { plans = {}, descriptions = {} }] of Object.entries(file.translations)) {
    for (const plan of Object.keys(plans)) {
      if (Object.hasOwn(file.plans, plan)) continue;
      yield { path: ['translations', language, 'plans', plan], message: 'names no plan' };
    }
    for (const type of Object.keys(descriptions)) {
      if (Object.hasOwn(file.eventTypes, type)) continue;
      yield { path: ['translations', language, 'descriptions', type], message: 'names no type' };
    }
  }
}

/** The faults of a file whose fields are each well formed, but do not fit together. */
export function* findRuleFaults(file: ProductFile): Faults {
  if (file.headerPrefix.toLowerCase() === 'webhook') {
    yield { path: ['headerPrefix'], message: 'collides with the header webhook-signature' };
  }
  if (file.modes.includes('summary') && file.summaryMinutes.length === 0) {
    yield { path: ['summaryMinutes'], message: 'needs an interval, as modes has "summary"' };
  }
  yield* typeNameFaults(file);
  if (file.modes.includes('batch')) yield* batchFaults(file);
  yield* removedMemberFaults(file);
  yield* translationFaults(file);
}
