import { PING_TYPE } from '@/lib/values/vocabulary';
import type { Product } from './product';
import type { EventTypeEntry, ProductFault, ProductFile } from './product-file';
import { findWireFaults } from './wire-format';
import { followRef, withDefinitions, type Schema } from './schema-parts';

const OWN_BODY_TYPES = [PING_TYPE, 'test', 'summary'];
const BATCH_MEMBERS = ['type', 'id', 'dropped'];
const SUMMARY_MEMBERS = ['type', 'id', 'from', 'to'];

type Faults = Generator<ProductFault>;

/** What a type has to fit in with. */
export type TypeSetting = Pick<Product, 'modes' | 'noun' | '$defs'> & {
  svixApi?: boolean;
  batchTypeField?: string | null;
  batchIdField?: string | null;
};

function findNameCollision({ modes, noun, svixApi }: TypeSetting, type: string): string | null {
  // Svix allows these names, and its users' bodies have no type of ours in them.
  if (!svixApi && OWN_BODY_TYPES.includes(type))
    return "collides with the type of Postbode's own bodies";
  if (modes.includes('summary') && SUMMARY_MEMBERS.includes(type)) {
    return 'collides with a field that every summary has';
  }
  if (modes.includes('batch') && modes.includes('event') && type === noun.plural) {
    return 'collides with the type of a batch, which is noun.plural';
  }
  return null;
}

function* batchFaults(file: ProductFile): Faults {
  const { plural } = file.noun;
  if ([...BATCH_MEMBERS, ...OWN_BODY_TYPES].includes(plural)) {
    const message = `"${plural}" collides with a field of a batch, or with the type of another body`;
    yield { path: ['noun', 'plural'], message };
  }

  const itemNames = ['at'];
  for (const key of ['batchTypeField', 'batchIdField'] as const) {
    const name = file[key];
    if (name === undefined) continue;
    if (itemNames.includes(name)) {
      yield { path: [key], message: `"${name}" is already a field of every batch item` };
    }
    itemNames.push(name);
  }
}

/** Whether all that is at the path passes, as it is listed or lies below a listed field. */
function passesWhole(fields: readonly string[], path: string): boolean {
  return fields.some((field) => field === path || path.startsWith(`${field}.`));
}

/** Whether anything at the path passes, be it only on the way to a listed field. */
export function mayLeave(fields: readonly string[], path: string): boolean {
  return passesWhole(fields, path) || fields.some((field) => field.startsWith(`${path}.`));
}

/** The names that a schema requires, and those that it requires within them, as paths. */
function requiredPaths(
  root: Schema,
  schema: unknown,
  prefix = '',
  above: unknown[] = [],
): string[] {
  if (above.includes(schema)) return [];
  const { required, properties, items, $ref } = Object(schema) as Schema;
  const within = (child: unknown, childPrefix: string): string[] =>
    child === undefined ? [] : requiredPaths(root, child, childPrefix, [...above, schema]);

  const names = Array.isArray(required) ? required.map(String) : [];
  return [
    ...names.map((name) => prefix + name),
    ...Object.entries(Object(properties) as Schema)
      .filter(([name]) => names.includes(name))
      .flatMap(([name, child]) => within(child, `${prefix}${name}.`)),
    ...within(items, prefix),
    ...within(followRef(root, $ref), prefix),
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
  const removed = [...new Set(paths)].filter((path) => !mayLeave(fields, path));
  return removed.filter((path) => !removed.some((parent) => path.startsWith(`${parent}.`)));
}

/** The ways in which a type does not fit its product or itself, by their path within the type. */
export function* findTypeRuleFaults(
  setting: TypeSetting,
  type: string,
  { fields, schema = {}, example }: EventTypeEntry,
): Faults {
  const collision = findNameCollision(setting, type);
  if (collision !== null) yield { path: [], message: collision };

  const hasBatches = setting.modes.includes('batch');
  if (!hasBatches && fields === undefined) return;
  const root = withDefinitions(schema, setting.$defs);
  const pathsByKey = { fields, schema: requiredPaths(root, root), example: pathsIn(example) };
  const itemNames = hasBatches ? ['at', setting.batchTypeField, setting.batchIdField] : [];

  for (const [key, paths = []] of Object.entries(pathsByKey)) {
    for (const name of new Set(paths.filter((path) => itemNames.includes(path)))) {
      yield { path: [key], message: `"${name}" collides with a field that every batch item has` };
    }
    // A member that `fields` removes can be neither required nor shown.
    for (const name of fields === undefined ? [] : removedPaths(fields, paths)) {
      const message = `"${name}" is not in fields, so it is removed from every event`;
      yield { path: [key], message };
    }
  }
}

function* referenceFaults(file: ProductFile): Faults {
  // Types that are not declared let all fields pass.
  if (file.svixApi) return;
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
  if (!file.svixApi && Object.keys(file.eventTypes).length === 0) {
    yield { path: ['eventTypes'], message: 'must name at least one type' };
  }
  if (file.headerPrefix.toLowerCase() === 'webhook') {
    yield { path: ['headerPrefix'], message: 'collides with the header webhook-signature' };
  }
  if (file.modes.includes('summary') && file.summaryMinutes.length === 0) {
    yield { path: ['summaryMinutes'], message: 'needs an interval, as modes has "summary"' };
  }
  if (file.modes.includes('batch')) yield* batchFaults(file);
  yield* referenceFaults(file);
  yield* translationFaults(file);
  yield* findWireFaults(file);
}
