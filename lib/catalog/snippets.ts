// Code for customers to copy, which verifies a product's deliveries.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Product } from './product';
import { readingOf } from './signing-facts';
import { BASE64, STANDARD_SECRET_PREFIX, type SignatureScheme } from './wire-format';
import { parseTemplate } from './wire-template';
import { packageRoot } from '@/lib/platform/package-root';

export interface Snippets {
  node: string;
  python: string;
}

export type SnippetsFor = (product: Product) => Snippets;

/** A line that is not text is one that this scheme does without. */
function joinLines(lines: (string | false | null)[]): string {
  return `${lines.filter((line) => typeof line === 'string').join('\n')}\n`;
}

/** JSON's escapes mean the same in both languages. */
function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function nodeString(template: string): string {
  const parts = parseTemplate(template).map((part) =>
    'text' in part ? escaped(part.text).replaceAll('`', '\\`') : `\${${part.name}}`,
  );
  return `\`${parts.join('')}\``;
}

function pythonBytes(template: string): string {
  return `${template.includes('{') ? 'f' : ''}"${escaped(template)}".encode()`;
}

function prefixPattern({ secretPrefix }: Product): string {
  return `^(${[...new Set([secretPrefix, STANDARD_SECRET_PREFIX])].join('|')})`;
}

function nodeSnippet(product: Product, scheme: SignatureScheme): string {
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

function pythonSnippet(product: Product, scheme: SignatureScheme): string {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const read = (header: string): string => `headers.get("${header}") or ""`;
  const [before, after] = scheme.signs.split('{body}');
  const signed = [before && pythonBytes(before), 'body', after && pythonBytes(after)];
  const isDecoded = scheme.key === 'base64';
  const { separator } = scheme;

  return joinLines([
    (isDecoded || scheme.encoding === 'base64') && 'import base64',
    'import hmac',
    (isDecoded || time !== null) && 'import re',
    time && 'import time',
    isDecoded && `\nBASE64 = r"${BASE64.source}"`,
    '',
    '',
    '# body: the raw bytes of the request, before any JSON parser has read them.',
    "# headers: as in Flask's, Django's or FastAPI's request.headers.",
    'def verify(body, headers, secret):',
    '    if not secret:',
    '        return False',
    `    header = ${read(scheme.header)}`,
    idHeader && `    id = ${read(idHeader)}`,
    time &&
      `    sent = re.match(r"${time.pattern}", ${time.header === scheme.header ? 'header' : read(time.header)})`,
    time && '    if not sent or abs(time.time() - int(sent[1])) > 300:',
    time && '        return False',
    time && '    timestamp = sent[1]',
    '',
    isDecoded && `    encoded = re.sub(r"${prefixPattern(product)}", "", secret)`,
    isDecoded
      ? '    key = base64.b64decode(encoded + "==") if re.match(BASE64, encoded) else secret.encode()'
      : '    key = secret.encode()',
    `    digest = hmac.digest(key, ${signed.filter(Boolean).join(' + ')}, "${scheme.algorithm}")`,
    `    signature = ${scheme.encoding === 'hex' ? 'digest.hex()' : 'base64.b64encode(digest).decode()'}`,
    `    expected = ${piece === '{signature}' ? 'signature.encode()' : pythonBytes(piece)}`,
    ...(separator === undefined
      ? ['    return hmac.compare_digest(header.encode(), expected)']
      : [
          '    # After a rotation there is a value for each secret that still signs.',
          `    parts = header.split("${escaped(separator)}")`,
          '    return any(hmac.compare_digest(part.strip().encode(), expected) for part in parts)',
        ]),
  ]);
}

function readUsual(file: string): string {
  return readFileSync(join(packageRoot(), 'sdk', 'snippets', file), 'utf8');
}

/** Pages get this through the context, as Next's bundle cannot tell where the package lies. */
export const readSnippets: SnippetsFor = (product) => {
  const [scheme] = product.signatures;
  if (scheme !== undefined) {
    return { node: nodeSnippet(product, scheme), python: pythonSnippet(product, scheme) };
  }

  const header = `${product.headerPrefix}-Signature`;
  return {
    node: readUsual('verify.mjs').replace('acme-signature', header.toLowerCase()),
    python: readUsual('verify.py').replace('Acme-Signature', header),
  };
};
