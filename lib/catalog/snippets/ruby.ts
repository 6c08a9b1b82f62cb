import type { Product } from '../product';
import { readingOf } from '../signing-facts';
import { BASE64, type SignatureScheme } from '../wire-format';
import { parseTemplate } from '../wire-template';
import { escaped, joinLines, prefixPattern } from './writing';

/** A `#` could start an interpolation, in a string and in a pattern. */
function withoutInterpolation(text: string): string {
  return text.replaceAll('#', '\\#');
}

function rubyString(template: string): string {
  const parts = parseTemplate(template).map((part) =>
    'text' in part ? withoutInterpolation(escaped(part.text)) : `#{${part.name}}`,
  );
  return `"${parts.join('')}"`;
}

export function rubySnippet(product: Product, scheme: SignatureScheme): string {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const read = (header: string): string => `headers["${header}"].to_s.scrub`;
  const [before, after] = scheme.signs.split('{body}');
  const signed = [before && rubyString(before), 'body', after && rubyString(after)];
  const isDecoded = scheme.key === 'base64';
  const { separator } = scheme;

  return joinLines([
    'require "openssl"',
    '',
    isDecoded && `BASE64 = %r{${BASE64.source}}\n`,
    "# body: the raw bytes of the request, as in Rails's request.raw_post.",
    "# headers: as in Rails's request.headers.",
    'def verify(body, headers, secret)',
    '  return false if secret.to_s.empty?',
    '',
    `  header = ${read(scheme.header)}`,
    idHeader && `  id = ${read(idHeader)}`,
    time &&
      `  timestamp = ${time.header === scheme.header ? 'header' : read(time.header)}[/${withoutInterpolation(time.pattern)}/, 1]`,
    time && '  return false if timestamp.nil? || (Time.now.to_i - timestamp.to_i).abs > 300',
    '',
    isDecoded && `  encoded = secret.sub(/${prefixPattern(product)}/, "")`,
    isDecoded && '  key = BASE64.match?(encoded) ? encoded.unpack1("m") : secret',
    `  hmac = OpenSSL::HMAC.new(${isDecoded ? 'key' : 'secret'}, "${scheme.algorithm}")`,
    `  hmac << ${signed.filter(Boolean).join(' << ')}`,
    `  signature = ${scheme.encoding === 'hex' ? 'hmac.hexdigest' : '[hmac.digest].pack("m0")'}`,
    `  expected = ${piece === '{signature}' ? 'signature' : rubyString(piece)}`,
    ...(separator === undefined
      ? ['  OpenSSL.secure_compare(header, expected)']
      : [
          '  # After a rotation there is a value for each secret that still signs.',
          `  header.split(${rubyString(separator)}).any? { |part| OpenSSL.secure_compare(part.strip, expected) }`,
        ]),
    'end',
  ]);
}
