// Hides an endpoint's secrets in its answers.
//
// Servers echo a URL percent-encoded or decoded, and escaped for HTML or JSON, at times in layers.
// Both the answer and the secrets are brought to one plain spelling, so that they can be compared.
// All text here is bytes, one to a character.

interface PlainText {
  text: string;
  /** Where each character, and the end, lies in the original. Null if nothing has moved. */
  offsets: number[] | null;
}

const MAX_LAYERS = 3;
const ESCAPE =
  /%([0-9a-f]{2})|\\x([0-9a-f]{2})|((?:\\u[0-9a-f]{4})+|\\["/\\])|\\(')|&#(x[0-9a-f]{1,5}|\d{1,6});|&(amp|lt|gt|quot|apos|sol);/g;
const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  sol: '/',
};

/** Letter case and the two spellings of a space are not told apart. */
function fold(bytes: string): string {
  return bytes.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()).replaceAll('+', ' ');
}

function utf8Bytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function decode([, percent, hex, json, quote, numeric, entity = '']: RegExpExecArray): string {
  const byte = percent ?? hex;
  if (byte !== undefined) return String.fromCharCode(parseInt(byte, 16));
  if (json !== undefined) return utf8Bytes(JSON.parse(`"${json}"`) as string);
  if (numeric !== undefined) return utf8Bytes(String.fromCodePoint(Number(`0${numeric}`)));
  return quote ?? ENTITIES[entity] ?? '';
}

function originalOffset({ offsets }: PlainText, index: number): number {
  return offsets?.[index] ?? index;
}

function removeLayer(source: PlainText): PlainText {
  let text = '';
  const offsets: number[] = [];
  let position = 0;

  function copyUpTo(end: number): void {
    text += source.text.slice(position, end);
    for (; position < end; position += 1) offsets.push(originalOffset(source, position));
  }

  for (const escape of source.text.matchAll(ESCAPE)) {
    copyUpTo(escape.index);
    for (const byte of decode(escape)) {
      text += byte;
      offsets.push(originalOffset(source, position));
    }
    position += escape[0].length;
  }
  copyUpTo(source.text.length);
  offsets.push(originalOffset(source, position));
  return { text: fold(text), offsets };
}

function toPlainText(bytes: string): PlainText {
  let plain: PlainText = { text: fold(bytes), offsets: null };
  for (let layer = 0; layer < MAX_LAYERS && plain.text.search(ESCAPE) >= 0; layer += 1) {
    plain = removeLayer(plain);
  }
  return plain;
}

const MASK = '[hidden]';
/** Shorter parts are ordinary words, such as `hooks` and `true`, and are masked only in context. */
const MIN_SEGMENT_LENGTH = 8;
const MIN_VALUE_LENGTH = 6;
/** This much of a secret's start gives an echo away, also if the server shortened it. */
const TELLING_LENGTH = 12;

type Span = [start: number, end: number];

/** The parts of `a=1; sid="abc"` or `user:abc`. Base64's padding stays with its value. */
function partsOf(headerValue: string): string[] {
  return headerValue.split(/[\s,;:&"']|=(?=[^=\s,;&])/);
}

/** What a server reads from Basic credentials: `user:password`, and the password alone. */
function decodedCredentials(headerValue: string): string[] {
  const encoded = /^Basic +(\S+)$/i.exec(headerValue)?.[1];
  if (encoded === undefined) return [];
  const pair = Buffer.from(encoded, 'base64').toString('latin1');
  // Without a password, the user name is the token.
  return [pair.replace(/:$/, ''), pair.slice(pair.indexOf(':') + 1)];
}

/** All of an endpoint's secrets, and the parts of them that a server may quote. */
export function secretsOf(
  pathAndQuery: string,
  headerValues: readonly string[],
  signingSecrets: readonly string[] = [],
): string[] {
  const [path = '', query = ''] = pathAndQuery.split(/\?(.*)/);
  const parameters = query.split('&');
  const values = [
    ...parameters,
    ...parameters.map((parameter) => parameter.slice(parameter.indexOf('=') + 1)),
    // The token of "Bearer token".
    ...headerValues.map((value) => value.slice(value.indexOf(' ') + 1)),
    ...headerValues.flatMap(decodedCredentials),
    ...signingSecrets.map(utf8Bytes),
  ];
  const secrets = [
    ...[pathAndQuery, path].filter((text) => text !== '/'),
    query,
    ...headerValues,
    ...path.split('/').filter((segment) => segment.length >= MIN_SEGMENT_LENGTH),
    ...headerValues.flatMap(partsOf).filter((part) => part.length >= MIN_SEGMENT_LENGTH),
    ...values.filter((value) => value.length >= MIN_VALUE_LENGTH),
  ];
  return [...new Set(secrets)].filter(Boolean).map((secret) => toPlainText(secret).text);
}

function findEchoes(text: string, secret: string): Span[] {
  const spans: Span[] = [];
  const opening = secret.slice(0, TELLING_LENGTH);
  for (let start = text.indexOf(opening); start >= 0;) {
    let length = opening.length;
    while (length < secret.length && text[start + length] === secret[length]) length += 1;
    spans.push([start, start + length]);
    start = text.indexOf(opening, start + Math.max(1, length - opening.length + 1));
  }
  return spans;
}

/** The start of a secret at the very end of a text that was cut off. */
function findCutEcho(text: string, secret: string): Span[] {
  for (let length = Math.min(secret.length, TELLING_LENGTH); length > 1; length -= 1) {
    if (text.endsWith(secret.slice(0, length))) return [[text.length - length, text.length]];
  }
  return [];
}

/** `bytes` and the result hold one byte to a character. */
export function mask(bytes: string, secrets: readonly string[], isCut: boolean): string {
  if (secrets.length === 0) return bytes;

  const plain = toPlainText(bytes);
  const spans = secrets.flatMap((secret) => findEchoes(plain.text, secret));
  if (isCut) spans.push(...secrets.flatMap((secret) => findCutEcho(plain.text, secret)));

  let masked = '';
  let position = 0;
  for (const [start, end] of spans.sort(([first], [second]) => first - second)) {
    const from = originalOffset(plain, start);
    if (from > position || masked === '') masked += bytes.slice(position, from) + MASK;
    position = Math.max(position, originalOffset(plain, end));
  }
  return masked + bytes.slice(position);
}
