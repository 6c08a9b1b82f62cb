// Turns a file into rows. What is wrong with a line is said in words of our own, as those of a
// parser would quote the line, with its secret.
import { withExactFilter } from '@/lib/filters';
import { Refusal } from '@/lib/values/refusal';
import { memberNamed } from './members';
import { readCsv } from './read-csv';

const MAX_LINE_LENGTH = 1_000_000;

export interface Line {
  number: number;
  text: string;
}

/** Only a sender that is read through its API says whether an endpoint is paused. */
export type FileRow = { line: number; paused?: boolean } & (
  { members: Record<string, unknown> } | { fault: string }
);

async function* readLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Line> {
  const decoder = new TextDecoder();
  let number = 0;
  let rest = '';
  for await (const chunk of bytes) {
    // A carriage return at the end may be half of a line break.
    const texts = (rest + decoder.decode(chunk, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    rest = texts.pop() ?? '';
    for (const text of texts) yield { number: ++number, text };

    if (rest.length > MAX_LINE_LENGTH) {
      const message = `Line ${number + 1} is too long for a row. Put each endpoint on its own line.`;
      throw new Refusal('too_large', message);
    }
  }
  yield { number: number + 1, text: (rest + decoder.decode()).replace(/\r$/, '') };
}

function parseObject(text: string): Record<string, unknown> | null {
  if (!text.startsWith('{')) return null;
  try {
    const members = JSON.parse(text) as Record<string, unknown>;
    const filterName = Object.keys(members).find((name) => memberNamed(name) === 'filter');
    return filterName === undefined ? members : withExactFilter(members, text, filterName);
  } catch {
    return null;
  }
}

async function* readJsonLines(lines: AsyncIterable<Line>): AsyncGenerator<FileRow> {
  for await (const { number: line, text } of lines) {
    if (text.trim() === '') continue;
    const members = parseObject(text.trim());
    yield members === null ? { line, fault: 'is not one whole JSON object.' } : { line, members };
  }
}

function refuseOtherFormats(firstLine: string): void {
  if (firstLine.includes('\0')) {
    const message = 'The file is not UTF-8 text. Save it as "CSV UTF-8", or as JSON Lines.';
    throw new Refusal('invalid_request', message);
  }
  if (firstLine.startsWith('[') || firstLine === '{') {
    const message =
      "The file must have one JSON object on each line. `jq -c '.[]?'` splits a list.";
    throw new Refusal('invalid_request', message);
  }
}

/** The first line says which format it is, so that a file may have any name or be a pipe. */
export async function* readRows(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<FileRow> {
  const lines = readLines(bytes);
  for await (const first of lines) {
    const text = first.text.trim();
    if (text === '') continue;
    refuseOtherFormats(text);

    const all = (async function* () {
      yield first;
      yield* lines;
    })();
    yield* text.startsWith('{') ? readJsonLines(all) : readCsv(all);
  }
}
