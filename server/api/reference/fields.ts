import { fieldsOf, type Field, type JsonSchema } from '../json-schema';
import { html, type Html } from './html';

/** The schema itself, its alternatives, and the items of any that is an array. */
function partsOf(schema: JsonSchema): JsonSchema[] {
  const inner = schema.anyOf ?? (schema.items === undefined ? [] : [schema.items as JsonSchema]);
  return [schema, ...inner.flatMap(partsOf)];
}

export function typeLabel(schema: JsonSchema): Html {
  if (schema.$ref !== undefined) {
    const name = schema.$ref.split('/').at(-1);
    return html`<a href="#${name}">${name}</a>`;
  }
  if (schema.anyOf !== undefined) {
    return html`${schema.anyOf.map((option, index) => [index > 0 && ' or ', typeLabel(option)])}`;
  }
  if (schema.items !== undefined) return html`array of ${typeLabel(schema.items as JsonSchema)}`;
  return html`${schema.format ?? [schema.type ?? 'any'].flat().join(' or ')}`;
}

function fieldItem({ name, schema, required }: Field, marksRequired: boolean): Html {
  const values = partsOf(schema).flatMap((part) => part.enum ?? []);
  const description = partsOf(schema).find((part) => part.description)?.description;
  const fallback = schema.default !== undefined && `default ${JSON.stringify(schema.default)}`;
  return html`<li>
    <code class="name">${name}</code> <span class="type">${typeLabel(schema)}</span>
    ${fallback && html`<span class="type">${fallback}</span>`}
    ${marksRequired && required && html`<span class="required">required</span>`}
    ${description && html`<p>${description}</p>`}
    ${values.length > 0 && html`<p>${values.map((value) => html`<code>${String(value)}</code> `)}</p>`}
    ${memberList(schema, { marksRequired })}
  </li>`;
}

export function fieldList(fields: Field[], { marksRequired = false } = {}): Html | false {
  return (
    fields.length > 0 &&
    html`<ul class="fields">
      ${fields.map((field) => fieldItem(field, marksRequired))}
    </ul>`
  );
}

/** The members of an object, and theirs in turn. A named object is linked to instead. */
export function memberList(schema: JsonSchema, { marksRequired = false } = {}): Html | false {
  return fieldList(partsOf(schema).flatMap(fieldsOf), { marksRequired });
}
