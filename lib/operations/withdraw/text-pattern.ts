// Data is kept as it was written, and JSON has several spellings for each character. These are
// PostgreSQL regular expressions for a text in all of them, in any case.

const shortEscapes: Record<string, string | undefined> = {
  '"': '"',
  '\\': '\\\\',
  '/': '/',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
};

/** Several, because a string may itself hold JSON, whose escapes are then escaped again. */
const BACKSLASHES = String.raw`\\+`;
/** Whole characters from the start, so that a match never begins inside an escape such as `\n`. */
const WHOLE_CHARACTERS = String.raw`^(?:[^\\]|\\u....|\\[^u])*`;

function anyOf(patterns: readonly string[]): string {
  return `(?:${[...new Set(patterns)].join('|')})`;
}

function literally(character: string): string {
  return /[!-/:-@[-`{-~]/.test(character) ? `\\${character}` : character;
}

/** One `\uXXXX` for each UTF-16 unit. */
function asEscapes(character: string): string {
  const escapes = character.split('').map((unit) => {
    const digits = unit.charCodeAt(0).toString(16).padStart(4, '0');
    return `${BACKSLASHES}u${digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)}`;
  });
  return escapes.join('');
}

function spellingsOf(character: string): string {
  const short = shortEscapes[character];
  const spellings = [literally(character), asEscapes(character)];
  return anyOf(short === undefined ? spellings : [...spellings, BACKSLASHES + short]);
}

/** The cases are spelled out, as what PostgreSQL takes for the same letter depends on its locale. */
function formsOf(letter: string): string {
  const cases = [letter, letter.toLowerCase(), letter.toUpperCase()];
  const forms = new Set(
    cases.flatMap((each) => [each, each.normalize('NFC'), each.normalize('NFD')]),
  );
  return anyOf([...forms].map((form) => [...form].map(spellingsOf).join('')));
}

/** For any text, such as a receiver's answer. */
export function patternOf(text: string): string {
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  return letters.map(formsOf).join('');
}

export function patternInJson(text: string): string {
  return WHOLE_CHARACTERS + patternOf(text);
}
