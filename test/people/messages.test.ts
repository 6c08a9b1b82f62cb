import { expect, test } from 'vitest';
import { locales } from '@/lib/values/locale';
import { messages } from '@/messages';

function flatten(tree: object, prefix = ''): [key: string, message: string][] {
  return Object.entries(tree).flatMap(([name, value]) =>
    typeof value === 'string' ? [[prefix + name, value]] : flatten(value, `${prefix}${name}.`),
  );
}

/** A word in braces is a placeholder, unless it is the text of a plural's or select's choice. */
function placeholdersOf(message: string): string[] {
  const hasChoices = /\{\w+, (plural|select)/.test(message);
  const choiceText = /(?<=(?:plural,|select,|selectordinal,|\}) (?<!\}\} )=?\w+ )\{\w+\}/g;
  const rest = hasChoices ? message.replace(choiceText, '{}') : message;
  const found = rest.matchAll(/\{(\w+)(?:\}|, (?:number|plural|select))|<(\w+)>/g);
  return [...new Set([...found].map(([, name, tag]) => name ?? `<${tag}>`))].sort();
}

function shapeOf(locale: (typeof locales)[number]) {
  return Object.fromEntries(
    flatten(messages[locale]).map(([key, text]) => [key, placeholdersOf(text)]),
  );
}

test.for(['nl', 'de'] as const)('%s has the keys and placeholders of English', (locale) => {
  expect(shapeOf(locale)).toEqual(shapeOf('en'));
});

test.for(locales)('no %s message that every page carries has our name in it', (locale) => {
  const named = flatten({ ...messages[locale], mail: {} }).filter(([, text]) =>
    /postbode/i.test(text),
  );
  expect(named).toEqual([]);
});
