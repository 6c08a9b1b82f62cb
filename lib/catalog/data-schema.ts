import { Ajv, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import type { EventType } from './product';

const options: Options = {
  // A misspelt keyword stays an error. These others only judge a valid schema's style.
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  // 1e400 is a number in JSON, though JSON.parse reads it as Infinity.
  strictNumbers: false,
  ownProperties: true,
  addUsedSchema: false,
};

const draft07 = addFormats(new Ajv(options));
const draft2020 = addFormats(new Ajv2020(options));

/** Throws if the schema is faulty. It is read as draft 2020-12, unless it names draft 7. */
export function compileDataSchema(schema: Record<string, unknown>): EventType['findFault'] {
  if ('$async' in schema) throw new Error('$async is not supported');
  const ajv = String(schema.$schema).includes('draft-07') ? draft07 : draft2020;
  const validate = ajv.compile(schema);

  return (data) => {
    if (validate(data)) return null;
    const error = validate.errors?.[0];
    const path = error?.instancePath.replaceAll('/', '.') ?? '';
    const allowed: unknown = error?.params.allowedValues ?? error?.params.allowedValue;
    const hint = allowed === undefined ? '' : ` ${JSON.stringify(allowed)}`;
    return `data${path} ${error?.message ?? 'breaks the schema'}${hint}`;
  };
}
