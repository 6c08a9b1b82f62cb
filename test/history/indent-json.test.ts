import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indentJson } from '@/lib/history/indent-json';

test('keeps digits, order and escapes', () => {
  const json = String.raw`{"b":1,"2":0,"f":1.10,"e":1e400,"n":9007199254740993,"s":"\u00f1\",{"}`;
  expect(indentJson(json).split('\n')).toEqual([
    '{',
    '  "b": 1,',
    '  "2": 0,',
    '  "f": 1.10,',
    '  "e": 1e400,',
    '  "n": 9007199254740993,',
    String.raw`  "s": "\u00f1\",{"`,
    '}',
  ]);
});

test('lays out any value as JSON.stringify does', () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('takes the largest data, all of it escapes', () => {
  const text = JSON.stringify('\n'.repeat(128 * 1024));
  expect(indentJson(`[${text}]`)).toBe(`[\n  ${text}\n]`);
});
