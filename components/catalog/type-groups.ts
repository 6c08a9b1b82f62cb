// Searching and grouping a product's types, for the manual and for the picker alike.
import { groupBy } from '@/lib/values/group-by';

export interface ListedType {
  name: string;
  description: string;
  /** As the product gives it. */
  group: string | null;
  deprecated: boolean;
}

export interface TypeGroup {
  /** Null for the types that are in no group. */
  name: string | null;
  types: ListedType[];
}

/** Up to so many can be seen at a glance. */
const FEW_TYPES = 5;

export function isWorthSearching(types: readonly ListedType[]): boolean {
  return types.length > FEW_TYPES || types.some(({ group }) => group !== null);
}

export function groupOf({ name, group }: ListedType): string | null {
  return group ?? /^([^.]+)\./.exec(name)?.[1] ?? null;
}

/** In the product's order, and the types without a group last. */
export function groupTypes(types: readonly ListedType[]): TypeGroup[] {
  const groups = [...groupBy(types, groupOf)].map(([name, own]) => ({ name, types: own }));
  return groups.sort((one, other) => Number(one.name === null) - Number(other.name === null));
}

function wordsOf(text: string): string {
  const plain = text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return plain.replace(/[\s._:/*-]+/g, ' ');
}

/** Each word must be in the name, group or description, whatever its case and accents. */
export function searchTypes(types: readonly ListedType[], query: string): ListedType[] {
  const words = wordsOf(query).split(' ');
  return types.filter(({ name, group, description }) => {
    const text = wordsOf(`${name} ${group ?? ''} ${description}`);
    return words.every((word) => text.includes(word));
  });
}
