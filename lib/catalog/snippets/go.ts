import type { Product } from '../product';
import { readingOf } from '../signing-facts';
import { BASE64, type SignatureScheme } from '../wire-format';
import { parseTemplate } from '../wire-template';
import { escaped, joinLines, prefixPattern } from './writing';

function goString(template: string): string {
  return parseTemplate(template)
    .map((part) => ('text' in part ? `"${escaped(part.text)}"` : part.name))
    .join(' + ');
}

function goPattern(pattern: string): string {
  return `regexp.MustCompile(${pattern.includes('`') ? `"${escaped(pattern)}"` : `\`${pattern}\``})`;
}

export function goSnippet(product: Product, scheme: SignatureScheme): string {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const [before, after] = scheme.signs.split('{body}');
  const isDecoded = scheme.key === 'base64';
  const { algorithm, separator } = scheme;
  const isHex = scheme.encoding === 'hex';
  const packages = [
    'crypto/hmac',
    `crypto/${algorithm}`,
    (isDecoded || !isHex) && 'encoding/base64',
    isHex && 'encoding/hex',
    (isDecoded || time !== null) && 'regexp',
    time && 'strconv',
    (isDecoded || separator !== undefined) && 'strings',
    time && 'time',
  ];
  const refuseIf = (condition: string): string => `\tif ${condition} {\n\t\treturn false\n\t}`;

  return joinLines([
    'package webhooks',
    '',
    'import (',
    ...packages.map((name) => name && `\t"${name}"`),
    ')',
    '',
    time && `var timePattern = ${goPattern(time.pattern)}\n`,
    isDecoded && `var secretPrefix = ${goPattern(prefixPattern(product))}\n`,
    // Go's patterns cannot look ahead.
    isDecoded && `var base64Pattern = ${goPattern(BASE64.source.replace('(?=.)', ''))}\n`,
    '// Verify takes the raw bytes of the request, before any JSON parser has read them.',
    '// Call it as Verify(body, request.Header.Get, secret).',
    'func Verify(body []byte, getHeader func(string) string, secret string) bool {',
    refuseIf('secret == ""'),
    `\theader := getHeader("${scheme.header}")`,
    idHeader && `\tid := getHeader("${idHeader}")`,
    time &&
      `\tsent := timePattern.FindStringSubmatch(${time.header === scheme.header ? 'header' : `getHeader("${time.header}")`})`,
    time && refuseIf('sent == nil'),
    time && '\ttimestamp := sent[1]',
    time && '\tseconds, _ := strconv.ParseInt(timestamp, 10, 64)',
    time && refuseIf('age := time.Now().Unix() - seconds; age > 300 || age < -300'),
    '',
    '\tkey := []byte(secret)',
    isDecoded && '\tencoded := secretPrefix.ReplaceAllString(secret, "")',
    isDecoded && '\tif encoded != "" && base64Pattern.MatchString(encoded) {',
    isDecoded && '\t\tkey, _ = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))',
    isDecoded && '\t}',
    `\tmac := hmac.New(${algorithm}.New, key)`,
    before ? `\tmac.Write([]byte(${goString(before)}))` : null,
    '\tmac.Write(body)',
    after ? `\tmac.Write([]byte(${goString(after)}))` : null,
    `\tsignature := ${isHex ? 'hex' : 'base64.StdEncoding'}.EncodeToString(mac.Sum(nil))`,
    `\texpected := []byte(${goString(piece)})`,
    ...(separator === undefined
      ? ['\treturn hmac.Equal([]byte(header), expected)']
      : [
          '\t// After a rotation there is a value for each secret that still signs.',
          `\tfor _, part := range strings.Split(header, "${escaped(separator)}") {`,
          '\t\tif hmac.Equal([]byte(strings.TrimSpace(part)), expected) {',
          '\t\t\treturn true',
          '\t\t}',
          '\t}',
          '\treturn false',
        ]),
    '}',
  ]);
}
