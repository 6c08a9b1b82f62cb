// Dotted paths such as `customer.id`, followed through exact JSON text. A path that meets a list
// goes on in each of its items. A member that has the dot in its name wins over a nested one.
import { joinMembers, sliceChildren, sliceMembers, type JsonMember } from './exact-json';

/** The items of a list, or else the value alone. */
export function itemsOf(json: string): string[] {
  return json.startsWith('[') ? sliceChildren(json).map((item) => item.json) : [json];
}

/** Of a repeated name the last, as with JSON.parse. */
function memberNamed(members: readonly JsonMember[], name: string): JsonMember | undefined {
  return members.findLast((member) => member.name === name);
}

/** The name with which a path starts: the longest that fits. */
function firstName(path: string, has: (name: string) => boolean): string | undefined {
  for (let end = path.length; end > 0; end = path.lastIndexOf('.', end - 1)) {
    const name = path.slice(0, end);
    if (has(name)) return name;
  }
  return undefined;
}

function firstStep(members: readonly JsonMember[], path: string): JsonMember | undefined {
  const name = firstName(path, (each) => memberNamed(members, each) !== undefined);
  return name === undefined ? undefined : memberNamed(members, name);
}

/**
 * The exact text of each value at a path in an object, which is given by its members. There is none
 * if the path leads nowhere, and there may be several if it passes a list.
 */
export function valuesAt(members: readonly JsonMember[], path: string): string[] {
  const member = firstStep(members, path);
  if (member === undefined) return [];
  if (member.name === path) return [member.json];

  const rest = path.slice(member.name.length + 1);
  return itemsOf(member.json)
    .filter((json) => json.startsWith('{'))
    .flatMap((json) => valuesAt(sliceMembers(json), rest));
}

/** What `valuesAt` finds, in an object that has been parsed. They are added to `found`. */
export function parsedValuesAt(object: unknown, path: string, found: unknown[] = []): unknown[] {
  if (typeof object !== 'object' || object === null || Array.isArray(object)) return found;
  const name = firstName(path, (each) => Object.hasOwn(object, each));
  if (name === undefined) return found;

  const value = (object as Record<string, unknown>)[name];
  if (name === path) {
    found.push(value);
  } else {
    const rest = path.slice(name.length + 1);
    for (const item of Array.isArray(value) ? value : [value]) parsedValuesAt(item, rest, found);
  }
  return found;
}

/** Objects, lists and null keep their place. Any other value is not what the paths asked for. */
function keepWithin(json: string, paths: ReadonlySet<string>): string[] {
  if (json.startsWith('{')) return [joinMembers(keepPaths(sliceMembers(json), paths))];
  if (!json.startsWith('[')) return json === 'null' ? [json] : [];
  const items = itemsOf(json).flatMap((item) => keepWithin(item, paths));
  return [`[${items.join(',')}]`];
}

/** An object's members with only what is at these paths. If that is all, the same list. */
export function keepPaths(
  members: readonly JsonMember[],
  paths: ReadonlySet<string>,
): readonly JsonMember[] {
  if (members.every(({ name }) => paths.has(name))) return members;

  const restsByName = new Map<string, Set<string>>();
  for (const path of paths) {
    const name = path.includes('.') ? firstStep(members, path)?.name : undefined;
    if (name === undefined || name === path) continue;
    const rests = restsByName.get(name) ?? new Set();
    restsByName.set(name, rests.add(path.slice(name.length + 1)));
  }

  return members.flatMap((member) => {
    if (paths.has(member.name)) return member;
    const rests = restsByName.get(member.name);
    if (rests === undefined) return [];
    return keepWithin(member.json, rests).map((json) => ({ ...member, json }));
  });
}
