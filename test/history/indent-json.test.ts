import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indentJson, outlineJson, splitJsonLine } from '@/lib/history/indent-json';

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

test('finds what can be folded and coloured, whatever the strings hold', () => {
  const lines = outlineJson(indentJson(String.raw`{"a\":":["]","{",{}],"n":-1.10e+400}`));
  expect(lines.map(({ closedAt }) => closedAt)).toEqual([7, 5, ...Array(6).fill(undefined)]);

  const pieces = lines.flatMap(({ text }) => splitJsonLine(text));
  expect(pieces.map(({ text }) => text).join('')).toBe(lines.map(({ text }) => text).join(''));
  expect(pieces.filter(({ kind }) => kind !== 'punctuation')).toEqual([
    { kind: 'name', text: String.raw`"a\":"` },
    { kind: 'string', text: '"]"' },
    { kind: 'string', text: '"{"' },
    { kind: 'name', text: '"n"' },
    { kind: 'literal', text: '-1.10e+400' },
  ]);
});

test('takes the largest data, all of it escapes', () => {
  const text = JSON.stringify('\n'.repeat(128 * 1024));
  expect(indentJson(`[${text}]`)).toBe(`[\n  ${text}\n]`);
});
