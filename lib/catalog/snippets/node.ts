import type { Product } from '../product';
import { readingOf } from '../signing-facts';
import { BASE64, type SignatureScheme } from '../wire-format';
import { parseTemplate } from '../wire-template';
import { escaped, joinLines, prefixPattern } from './writing';

function nodeString(template: string): string {
  const parts = parseTemplate(template).map((part) =>
    'text' in part ? escaped(part.text).replaceAll('`', '\\`') : `\${${part.name}}`,
  );
  return `\`${parts.join('')}\``;
}

export function nodeSnippet(product: Product, scheme: SignatureScheme): string {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const read = (header: string): string => `headers['${header.toLowerCase()}'] ?? ''`;
  const [before, after] = scheme.signs.split('{body}');
  const signed = [before && nodeString(before), 'body', after && nodeString(after)];
  const isDecoded = scheme.key === 'base64';
  const { separator } = scheme;

  return joinLines([
    "import { createHmac, timingSafeEqual } from 'node:crypto';",
    '',
    isDecoded && `const BASE64 = /${BASE64.source}/;\n`,
    '// body: the raw bytes of the request, before any JSON parser has read them.',
    "// headers: as in Node's request.headers.",
    'export function verify(body, headers, secret) {',
    '  if (!secret) return false;',
    `  const header = ${read(scheme.header)};`,
    idHeader && `  const id = ${read(idHeader)};`,
    time &&
      `  const timestamp = /${time.pattern}/.exec(${time.header === scheme.header ? 'header' : read(time.header)})?.[1];`,
    time &&
      '  if (!timestamp || Math.abs(Date.now() / 1000 - Number(timestamp)) > 300) return false;',
    '',
    isDecoded && `  const encoded = secret.replace(/${prefixPattern(product)}/, '');`,
    isDecoded && "  const key = BASE64.test(encoded) ? Buffer.from(encoded, 'base64') : secret;",
    `  const signature = createHmac('${scheme.algorithm}', ${isDecoded ? 'key' : 'secret'})`,
    ...signed.filter(Boolean).map((part) => `    .update(${part})`),
    `    .digest('${scheme.encoding}');`,
    `  const expected = Buffer.from(${piece === '{signature}' ? 'signature' : nodeString(piece)});`,
    ...(separator === undefined
      ? [
          '  const given = Buffer.from(header);',
          '  return given.length === expected.length && timingSafeEqual(given, expected);',
        ]
      : [
          '  // After a rotation there is a value for each secret that still signs.',
          '  return header',
          `    .split(${nodeString(separator)})`,
          '    .map((part) => Buffer.from(part.trim()))',
          '    .some((part) => part.length === expected.length && timingSafeEqual(part, expected));',
        ]),
    '}',
  ]);
}
