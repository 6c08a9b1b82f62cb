import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cleanEndpointUrl, pathAndQueryOf } from '@/lib/destinations/http/endpoint-url';
import { isRefusal } from '@/lib/values/refusal';

const allowed = new Set(['https://localhost:8443', 'http://chat.internal:8065']);

function refusalOf(typed: string) {
  try {
    cleanEndpointUrl(typed, allowed, [443]);
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
  return null;
}

test.each([
  [' https://example.com/hook\u00a0', 'https://example.com/hook'],
  ['\ufeffhttps://example.com/hook\u200b\r\n', 'https://example.com/hook'],
  ['HTTPS://Hooks.Example.com', 'https://hooks.example.com/'],
  ['https://example.com:443?Token=A', 'https://example.com/?Token=A'],
  ['https://bücher.example/x', 'https://xn--bcher-kva.example/x'],
  ['https://example.com./x', 'https://example.com./x'],
  ['https://example.com/my hook/ñ😊', 'https://example.com/my%20hook/%C3%B1%F0%9F%98%8A'],
  ['https://example.com/hook#section', 'https://example.com/hook'],
  ['https://LOCALHOST:8443/hook', 'https://localhost:8443/hook'],
  ['http://chat.internal:8065/hook', 'http://chat.internal:8065/hook'],
])('%j is saved as %s', (typed, url) => {
  expect(cleanEndpointUrl(typed, allowed, [443])).toEqual({ url, origin: new URL(url).origin });
});

test.each(['/a/../b/./c//d', "/x?q='a'&r={b}|%2f%zz", '/a\\b?', '/u@h', `/${'a'.repeat(2028)}`])(
  'path and query stay as typed (%#)',
  (path) => {
    expect(pathAndQueryOf(cleanEndpointUrl(`https://example.com${path}`, allowed, [443]).url)).toBe(
      path,
    );
  },
);

test.each([
  ['', 'url_not_https'],
  ['example.com/hook', 'url_not_https'],
  ['http://example.com/', 'url_not_https'],
  ['ftp://example.com/', 'url_not_https'],
  ['http://localhost:8443/', 'url_not_https'],
  ['https://2130706433/', 'url_is_ip_address'],
  ['https://0x7f.1/', 'url_is_ip_address'],
  ['https://0177.0.0.1./', 'url_is_ip_address'],
  ['https://①②⑦.0.0.1/', 'url_is_ip_address'],
  ['https://[::1]/', 'url_is_ip_address'],
  ['https://u:p@example.com/', 'url_has_credentials'],
  ['https://u:p@localhost:8443/', 'url_has_credentials'],
  ['https://example.com:8443/', 'url_wrong_port'],
  ['https://localhost:8444/', 'url_host_not_public'],
  ['https://localhost./', 'url_host_not_public'],
  ['https://a..example.com/', 'url_host_not_public'],
  [`https://${'a'.repeat(64)}.com/`, 'url_host_not_public'],
  ['https:///hook', 'url_malformed'],
  ['https://exa mple.com/', 'url_malformed'],
  ['https://example.com\\other.example/', 'url_malformed'],
  ['https://example.com/\ud800', 'url_malformed'],
  ['https://example.com/a\r\nHost: b', 'url_has_line_break'],
  ['https://example.com/a\0', 'url_has_line_break'],
  [`https://example.com/${'a'.repeat(2029)}`, 'url_too_long'],
])('a URL that breaks a rule is refused, naming it (%#)', (typed, reason) => {
  expect(refusalOf(typed)).toMatchObject({
    code: 'invalid_url',
    details: { field: 'url', reason },
  });
});

test.each(['https://user:hunter2@example.com/', 'https://user:hunter2/x@example.com/'])(
  'the refusal of %s does not echo the password',
  (typed) => {
    expect(refusalOf(typed)?.message).not.toContain('hunter2');
  },
);

test('any text is refused, or saved in a form that can be sent and saved again', () => {
  const starts = fc.constantFrom('https://', 'https://example.com', 'https://example.com/');
  const property = fc.property(starts, fc.string({ unit: 'binary' }), (start, rest) => {
    if (refusalOf(start + rest) !== null) return;
    const saved = cleanEndpointUrl(start + rest, allowed, [443]);
    expect(saved.url).toMatch(/^[!-~]+$/);
    expect(cleanEndpointUrl(saved.url, allowed, [443])).toEqual(saved);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
