import type { Product } from '../product';
import { readingOf } from '../signing-facts';
import { BASE64, type SignatureScheme } from '../wire-format';
import { escaped, joinLines, prefixPattern } from './writing';

function pythonBytes(template: string): string {
  return `${template.includes('{') ? 'f' : ''}"${escaped(template)}".encode()`;
}

export function pythonSnippet(product: Product, scheme: SignatureScheme): string {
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
