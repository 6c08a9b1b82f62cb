// Each import remembers a digest of every value that it brought in. The next one then knows who has
// changed a value since: the file, someone here, or both. Only in the first case does the file win.
import { hashToken } from '@/lib/platform/encryption';

const DIGEST_LENGTH = 24;

export type Digests = Record<string, string>;
type Values = Readonly<Record<string, unknown>>;

/** The order of a list, or of an object's members, means nothing in any setting. */
export function digestOf(value: unknown): string {
  const isObject = typeof value === 'object' && value !== null;
  const ordered = isObject
    ? (Array.isArray(value) ? [...value] : Object.entries(value)).sort()
    : value;
  return hashToken(JSON.stringify(ordered ?? null)).slice(0, DIGEST_LENGTH);
}

export function digestsOf(values: Values): Digests {
  return Object.fromEntries(Object.entries(values).map(([name, each]) => [name, digestOf(each)]));
}

export interface Merge {
  /** The members that get the file's value. */
  taken: string[];
  /** The members in which the file differs, and which stay as they are all the same. */
  kept: string[];
  /** What to remember for the next import. */
  digests: Digests;
}

interface Sides {
  file: Values;
  here: Values;
  /** Empty for something that no import has met. */
  imported: Digests;
  /** Members that make sense only together, so that a change here to one keeps them all. */
  pairs?: string[][];
}

export function merge({ file, here, imported, pairs = [] }: Sides): Merge {
  const result: Merge = { taken: [], kept: [], digests: { ...imported } };
  const isChangedHere = (name: string): boolean => {
    const digest = digestOf(here[name]);
    return digest !== imported[name] && !(name in file && digest === digestOf(file[name]));
  };

  for (const [name, digest] of Object.entries(digestsOf(file))) {
    if (digest === imported[name]) continue;

    if (digest === digestOf(here[name])) {
      result.digests[name] = digest;
    } else if ((pairs.find((pair) => pair.includes(name)) ?? [name]).some(isChangedHere)) {
      result.kept.push(name);
      result.digests[name] ??= digest;
    } else {
      result.taken.push(name);
      result.digests[name] = digest;
    }
  }
  return result;
}
