import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeRead, encodeRead } from '@/components/data/read-format';
import { preferredLocale } from '@/lib/values/locale';
import { returnPath } from '@/lib/identity/sign-in/return-path';

describe('the page to open after signing in', () => {
  test.for(['/deliveries?status=failed&from=2027-01-01T00%3A00Z', '/orgs/korzen/a.b/setup#x'])(
    'keeps %s',
    (path) => expect(returnPath(path)).toBe(path),
  );

  test.for([
    'https://example.com/x',
    '//example.com/x',
    '/\\example.com/x',
    '/\t/example.com/x',
    '/.//example.com/x',
    '/a/..//example.com/x',
    'javascript:alert(1)',
    '/sign-in/link?token=x',
    '/api/auth/signout',
    '//',
    42,
  ])('refuses %j', (text) => expect(returnPath(text)).toBeNull());

  test('never leads to another site', () => {
    const piece = fc.constantFrom(
      '/',
      '\\',
      '.',
      '..',
      '\t',
      '\n',
      '%2e',
      '%2f',
      '@',
      ':',
      '?',
      'example.com',
    );
    const origin = 'https://hooks.example';
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
        expect(new URL(returnPath(`/${pieces.join('')}`) ?? '/', origin).origin).toBe(origin);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

test.for([
  ['nl-BE,nl;q=0.9,en;q=0.8', 'nl'],
  ['fr-CH, fr;q=0.9, en;q=0.7, DE; q=0.8', 'de'],
  ['nl;q=0, fr', 'en'],
  ['*', 'en'],
  [';;q=x,', 'en'],
])('Accept-Language %j gives %s', ([header, locale]) => {
  expect(preferredLocale(header!)).toBe(locale);
});

test('a polled read keeps dates as dates, and text that looks like one as text', () => {
  const result = {
    ok: true,
    data: { at: [new Date(5)], text: '2027-01-01T00:00:00.000Z', none: null },
  } as const;
  expect(decodeRead(encodeRead(result))).toEqual(result);
});
