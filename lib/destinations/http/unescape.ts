// Servers echo a URL percent-encoded or decoded, and escaped for HTML or JSON, at times in layers.
// Both the answer and the secrets are brought to one plain spelling, so that they can be compared.
// All text here is bytes, one to a character.

export interface PlainText {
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

export function originalOffset({ offsets }: PlainText, index: number): number {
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

export function toPlainText(bytes: string): PlainText {
  let plain: PlainText = { text: fold(bytes), offsets: null };
  for (let layer = 0; layer < MAX_LAYERS && plain.text.search(ESCAPE) >= 0; layer += 1) {
    plain = removeLayer(plain);
  }
  return plain;
}
