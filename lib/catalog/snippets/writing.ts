// What the snippets of all languages share.
import type { Product } from '../product';
import { STANDARD_SECRET_PREFIX } from '../wire-format';

/** A line that is not text is one that this scheme does without. */
export function joinLines(lines: (string | false | null)[]): string {
  return `${lines.filter((line) => typeof line === 'string').join('\n')}\n`;
}

/** JSON's escapes mean the same in JavaScript, Python, Go and Ruby. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function prefixPattern({ secretPrefix }: Product): string {
  return `^(${[...new Set([secretPrefix, STANDARD_SECRET_PREFIX])].join('|')})`;
}
