// Compiling the schemas of a large catalog takes far longer than a start may. So a schema is
// checked by reading it, and compiled when the first event of its type comes.
import { Ajv, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { messageOf } from '@/lib/platform/read-error';
import type { EventType } from './product';
import type { ProductFault } from './product-file';
import {
  followRef,
  pointerSteps,
  selfContained,
  visitSchemas,
  withDefinitions,
  type Schema,
} from './schema-parts';

const options: Options = {
  // Unknown keywords and formats are annotations. And 1e400 is a number in JSON, though
  // JSON.parse reads it as Infinity.
  strict: false,
  logger: false,
  ownProperties: true,
  addUsedSchema: false,
  validateSchema: false,
  inlineRefs: false,
};

/** A schema is read as draft 2020-12, unless it names draft 7. */
function isDraft7(schema: Schema): boolean {
  return String(schema.$schema).includes('draft-07');
}

// These two only read schemas. An Ajv keeps all that it compiles, so each type gets its own.
const draft07 = addFormats(new Ajv(options));
const draft2020 = addFormats(new Ajv2020(options));

/** Besides those that Ajv does not know, there are some that it knows only to refuse them. */
function isUnknownKeyword(keyword: string, schema: Schema): boolean {
  if (keyword === 'id' || keyword === '$async') return true;
  if (keyword === 'nullable') return schema.type === undefined;
  if (keyword === '$anchor') return false;
  return ![draft2020, draft07].some((ajv) => Object.hasOwn(ajv.RULES.keywords, keyword));
}

function compile(schema: Schema, shared: Schema): ValidateFunction {
  const whole = structuredClone(selfContained(schema, shared));
  visitSchemas(whole, (part) => {
    delete part.id;
    delete part.$async;
    if (part.type === undefined || part.nullable !== true) delete part.nullable;
  });
  return addFormats(isDraft7(schema) ? new Ajv(options) : new Ajv2020(options)).compile(whole);
}

export function dataChecker(schema: Schema, shared: Schema): EventType['findFault'] {
  let validate: ValidateFunction | undefined;
  return (data) => {
    validate ??= compile(schema, shared);
    if (validate(data)) return null;
    const error = validate.errors?.[0];
    const path = error?.instancePath.replaceAll('/', '.') ?? '';
    const allowed: unknown = error?.params.allowedValues ?? error?.params.allowedValue;
    const hint = allowed === undefined ? '' : ` ${JSON.stringify(allowed)}`;
    return `data${path} ${error?.message ?? 'breaks the schema'}${hint}`;
  };
}

function failureOf(attempt: () => unknown): string | null {
  try {
    attempt();
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** These apply further schemas to the same value, so a circle through them would never end. */
const IN_PLACE_KEYWORDS = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'];

function leadsBack(root: Schema, schema: unknown, way: readonly unknown[]): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if (way.includes(schema)) return true;
  const part = schema as Schema;
  const next = [followRef(root, part.$ref), ...IN_PLACE_KEYWORDS.flatMap((name) => part[name])];
  return next.some((each) => leadsBack(root, each, [...way, schema]));
}

function findRefFault(root: Schema, ref: unknown): string | null {
  const target = followRef(root, ref);
  const name = JSON.stringify(ref);
  if (typeof target !== 'object' && typeof target !== 'boolean') return `${name} leads nowhere`;

  return leadsBack(root, target, []) ? `${name} leads back to itself` : null;
}

/** What would keep the schema from being compiled, by its path within the schema. */
export function findSchemaFaults(schema: Schema, shared: Schema): ProductFault[] {
  const ajv = isDraft7(schema) ? draft07 : draft2020;
  if (failureOf(() => ajv.validateSchema(schema)) !== null) {
    return [{ path: ['$schema'], message: 'must name draft 2020-12 or draft 7' }];
  }
  const [error] = ajv.errors ?? [];
  if (error !== undefined) {
    const path = pointerSteps(`#${error.instancePath}`) ?? [];
    return [{ path, message: error.message ?? 'is not JSON Schema' }];
  }

  const root = withDefinitions(schema, shared);
  const faults: ProductFault[] = [];
  let needsCompiling = false;
  visitSchemas(schema, (part, path) => {
    const note = (keyword: string, message: string | null): void => {
      if (message !== null) faults.push({ path: [...path, keyword], message });
    };
    const notePattern = (keyword: string, pattern: string): void =>
      note(
        keyword,
        failureOf(() => new RegExp(pattern, 'u')),
      );

    if (typeof part.pattern === 'string') notePattern('pattern', part.pattern);
    for (const pattern of Object.keys(part.patternProperties ?? {})) {
      notePattern('patternProperties', pattern);
    }
    if (Array.isArray(part.enum) && part.enum.length === 0) note('enum', 'must not be empty');

    needsCompiling ||= Object.keys(part).some((key) =>
      /^(\$(id|anchor|dyn|rec)|format.)/.test(key),
    );
    if (part.$ref === undefined) return;
    if (pointerSteps(part.$ref) === null) needsCompiling = true;
    else note('$ref', findRefFault(root, part.$ref));
  });
  if (!needsCompiling) return faults;

  // With ids, anchors or limits on a format, only compiling can tell.
  const message = failureOf(() => compile(schema, shared));
  return message === null ? [] : [{ path: [], message }];
}

interface Annotation {
  kind: 'keyword' | 'format';
  name: string;
  path: readonly PropertyKey[];
}

/** The keywords and formats that check nothing, as they are not known. */
export function findAnnotations(schema: unknown, at: readonly string[]): Annotation[] {
  const found: Annotation[] = [];
  visitSchemas(
    schema,
    (part, path) => {
      for (const name of Object.keys(part)) {
        if (isUnknownKeyword(name, part)) found.push({ kind: 'keyword', name, path });
      }
      if (typeof part.format === 'string' && !Object.hasOwn(draft2020.formats, part.format)) {
        found.push({ kind: 'format', name: part.format, path });
      }
    },
    at,
  );
  return found;
}
