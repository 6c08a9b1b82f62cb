// What follows from a route's entry, for the OpenAPI document and the reference page alike.
import type { KeyActor } from '@/lib/access/actor';
import { can } from '@/lib/access/permissions';
import { refusalStatus, type RefusalCode } from '@/lib/values/refusal';
import { keyRoles, type Environment, type KeyRole } from '@/lib/values/vocabulary';
import { fieldsOf, type Field, type JsonSchema, type SchemaCollector } from './json-schema';
import type { PathParams, Route } from './route';

export const API_SUMMARY =
  'Publish events, manage organizations and their endpoints, and ask what became of any event. ' +
  'A key belongs to one product and one environment, and sees nothing of the others.';

const pathParamNotes: PathParams = {
  org: 'Your own id for the customer: 1 to 128 of A-Z a-z 0-9 . _ -',
  id: 'As the API gave it.',
  email: "The member's address, in any case.",
};

/** What a list makes its cursors of is not promised. */
const cursor: JsonSchema = { type: 'string', description: 'The next_cursor of the page before.' };

export function pathFieldsOf(route: Route): Field[] {
  const names = (route.path.match(/(?<=\{)\w+(?=\})/g) ?? []) as (keyof PathParams)[];
  return names.map((name) => ({
    name,
    required: true,
    schema: { type: 'string', description: pathParamNotes[name] },
  }));
}

export function queryFieldsOf(route: Route, schemas: SchemaCollector): Field[] {
  const fields = route.query ? fieldsOf(schemas.describe(route.query)) : [];
  return fields.map((field) => (field.name === 'cursor' ? { ...field, schema: cursor } : field));
}

function mayCall(route: Route, role: KeyRole, environment: Environment): boolean {
  const identity = { keyId: '', name: '', productId: '', organizationId: null };
  const key: KeyActor = { kind: 'key', role, environment, ...identity };
  return can(key, route.permission);
}

/** Such as `['read', 'admin']` or `['live admin']`. */
export function keysOf(route: Route): string[] {
  return keyRoles
    .filter((role) => mayCall(route, role, 'live'))
    .map((role) => (mayCall(route, role, 'test') ? role : `live ${role}`));
}

/** The codes that a call can be refused with, by status. */
export function refusalsOf(route: Route): Map<number, RefusalCode[]> {
  const codes = new Set<RefusalCode>(['unauthorized', 'forbidden', 'unavailable']);
  if (pathFieldsOf(route).length > 0) codes.add('not_found');
  if (route.body) codes.add('invalid_json').add('too_large');
  if (route.body || route.query) codes.add('invalid_request');
  for (const code of route.refusals ?? []) codes.add(code);

  const byStatus = new Map<number, RefusalCode[]>();
  for (const code of [...codes].sort((a, b) => refusalStatus[a] - refusalStatus[b])) {
    const status = refusalStatus[code];
    byStatus.set(status, [...(byStatus.get(status) ?? []), code]);
  }
  return byStatus;
}
