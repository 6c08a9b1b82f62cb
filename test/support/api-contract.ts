// Holds real answers against the OpenAPI document, so every API test also tests that.
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';
import { describeApi } from '@/server/api/openapi';

/** The published schemas let members be added. Here an undescribed member is a fault. */
function closeObjects(_name: string, value: Record<string, unknown> | null) {
  const isObjectSchema = value?.type === 'object' && 'properties' in value;
  return isObjectSchema ? { additionalProperties: false, ...value } : value;
}

const document = JSON.parse(JSON.stringify(describeApi('http://localhost'), closeObjects));
const ajv = addFormats(new Ajv2020({ strict: false })).addSchema(document, 'api');

function templateOf(method: string, path: string) {
  return Object.keys(document.paths).find(
    (template) =>
      method in document.paths[template] &&
      new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}(\\?|$)`).test(path),
  );
}

export function expectDescribed(method: string, path: string, response: Response, body: unknown) {
  const verb = method.toLowerCase();
  const template = templateOf(verb, path);
  if (template === undefined) return;

  const label = `${method} ${template} answered ${response.status} ${JSON.stringify(body)}`;
  const described = document.paths[template][verb].responses[response.status];
  expect(described, label).toBeDefined();
  const type = response.headers.get('content-type');
  expect(Object.keys(described.content ?? {}), label).toEqual(type === null ? [] : [type]);
  if (type === null) return;
  if (!response.ok) expect(described.description, label).toContain(Object(body).code);

  const steps = ['paths', template, verb, 'responses', response.status, 'content', type, 'schema'];
  const pointer = steps.map((step) => encodeURIComponent(String(step).replaceAll('/', '~1')));
  const validate = ajv.getSchema(`api#/${pointer.join('/')}`)!;
  validate(body);
  expect(validate.errors, label).toBeNull();
}
