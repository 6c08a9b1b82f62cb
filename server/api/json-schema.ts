import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface SchemaCollector {
  /** The JSON Schema of a zod schema. Parts that have an id become references into `named`. */
  describe(schema: z.ZodType): JsonSchema;
  named: Record<string, JsonSchema>;
}

/** zod spells out a format as a long pattern, and an integer as the range that is safe. */
function removeNoise({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.format !== undefined) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

export function collectSchemas(): SchemaCollector {
  const named: Record<string, JsonSchema> = {};
  return {
    named,
    describe(schema) {
      // Wrapped, as zod never makes a reference of the root. Answers too are described as input,
      // which leaves them open to new members.
      const wrapper = z.toJSONSchema(z.array(schema), { io: 'input', override: removeNoise });
      const text = JSON.stringify(wrapper).replaceAll('"#/$defs/', '"#/components/schemas/');
      const { items, $defs } = JSON.parse(text) as JsonSchema;
      Object.assign(named, $defs);
      return items as JsonSchema;
    },
  };
}

export interface Field {
  name: string;
  schema: JsonSchema;
  required: boolean;
}

export function fieldsOf({ properties = {}, required = [] }: JsonSchema): Field[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema: schema as JsonSchema,
    required: required.includes(name),
  }));
}
