import type { Product } from '../product';
import { readingOf } from '../signing-facts';
import { BASE64, type SignatureScheme } from '../wire-format';
import { parseTemplate } from '../wire-template';
import { joinLines, prefixPattern } from './writing';

/** PHP lacks some of JSON's escapes, so a control character goes by its number. */
function phpText(text: string): string {
  return text
    .replace(/[\\"$]/g, '\\$&')
    .replace(/\p{Cc}/gu, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

function phpString(template: string): string {
  const parts = parseTemplate(template).map((part) =>
    'text' in part ? phpText(part.text) : `{$${part.name}}`,
  );
  return `"${parts.join('')}"`;
}

function phpPattern(pattern: string): string {
  return `'/${pattern.replace(/\\(?=[\\'])|'/g, '\\$&')}/'`;
}

export function phpSnippet(product: Product, scheme: SignatureScheme): string {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const read = (header: string): string => `$headers['${header.toLowerCase()}'] ?? ''`;
  const [before, after] = scheme.signs.split('{body}');
  const signed = [before && phpString(before), '$body', after && phpString(after)];
  const isDecoded = scheme.key === 'base64';
  const { separator } = scheme;

  return joinLines([
    '<?php',
    '',
    "// $body: the raw bytes of the request, as from file_get_contents('php://input').",
    '// $headers: as from getallheaders().',
    'function verify(string $body, array $headers, ?string $secret): bool',
    '{',
    '    if (!$secret) return false;',
    '    $headers = array_change_key_case($headers);',
    `    $header = ${read(scheme.header)};`,
    idHeader && `    $id = ${read(idHeader)};`,
    time &&
      `    if (!preg_match(${phpPattern(time.pattern)}, ${time.header === scheme.header ? '$header' : read(time.header)}, $sent)) return false;`,
    time && '    $timestamp = $sent[1];',
    time && '    if (abs(time() - (int) $timestamp) > 300) return false;',
    '',
    isDecoded && `    $encoded = preg_replace(${phpPattern(prefixPattern(product))}, '', $secret);`,
    isDecoded && `    $base64 = ${phpPattern(BASE64.source.replaceAll('/', '\\/'))};`,
    isDecoded && '    $key = preg_match($base64, $encoded) ? base64_decode($encoded) : $secret;',
    `    $digest = hash_hmac('${scheme.algorithm}', ${signed.filter(Boolean).join(' . ')}, ${isDecoded ? '$key' : '$secret'}, true);`,
    `    $signature = ${scheme.encoding === 'hex' ? 'bin2hex' : 'base64_encode'}($digest);`,
    `    $expected = ${piece === '{signature}' ? '$signature' : phpString(piece)};`,
    ...(separator === undefined
      ? ['    return hash_equals($expected, $header);']
      : [
          '    // After a rotation there is a value for each secret that still signs.',
          `    foreach (explode("${phpText(separator)}", $header) as $part) {`,
          '        if (hash_equals($expected, trim($part))) return true;',
          '    }',
          '    return false;',
        ]),
    '}',
  ]);
}
