// The parser gets one row at a time. So a quote that is never closed costs its own line and not the
// rest of the file, and a row's number is the line that an editor shows.
import { CsvError, parse } from 'csv-parse/sync';
import { Refusal } from '@/lib/values/refusal';
import { memberNamed, memberNames } from './members';
import type { FileRow, Line } from './read-rows';

const DELIMITERS = [',', ';', '\t', '|'];
/** A title, or Excel's `sep=;`, may stand above the header. */
const LAST_HEADER_LINE = 10;
const MAX_LINES_IN_ROW = 60;
/** How databases write an empty cell. */
const NULL_CELL = /^(NULL|null|\\N)$/;

interface Header {
  delimiter: string;
  /** The member in each column, and an empty text where a column has no name. */
  columns: string[];
}

function splitCells(text: string, delimiter: string): string[] | 'open quote' | 'stray quote' {
  try {
    return parse(text, { delimiter, trim: true, relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'open quote' : 'stray quote';
  }
}

function toColumn({ number }: Line, name: string, index: number, names: string[]): string {
  if (name === '') return name;
  const member = memberNamed(name);
  if (member === undefined) {
    const message = `Line ${number}: the column "${name}" is none of ${memberNames.join(', ')}.`;
    throw new Refusal('invalid_request', message);
  }
  if (names.map(memberNamed).indexOf(member) < index) {
    throw new Refusal('invalid_request', `Line ${number}: two columns are named ${member}.`);
  }
  return member;
}

function readHeader(line: Line): Header | null {
  for (const delimiter of DELIMITERS) {
    const names = splitCells(line.text, delimiter);
    if (typeof names === 'string') continue;
    const members = names.map(memberNamed);
    if (members.includes('organization') && members.includes('url')) {
      return { delimiter, columns: names.map((name, index) => toColumn(line, name, index, names)) };
    }
  }
  return null;
}

function toRow(line: number, cells: string[], { columns }: Header): FileRow {
  const isShort = cells.length < columns.findLastIndex(Boolean) + 1;
  if (isShort || cells.some((cell, index) => cell !== '' && !columns[index])) {
    const fault =
      `has ${cells.length} cells for ${columns.filter(Boolean).length} named columns. ` +
      'A cell with the separator in it needs quotes around it.';
    return { line, fault };
  }

  const members: Record<string, unknown> = {};
  for (const [index, cell] of cells.entries()) {
    const column = columns[index];
    if (column) members[column] = NULL_CELL.test(cell) ? null : cell;
  }
  return { line, members };
}

/** Takes the rows that are whole off the front of `held`. */
function* takeRows(held: Line[], header: Header, isEnd: boolean): Generator<FileRow> {
  let count = 1;
  for (let first = held[0]; first !== undefined; first = held[0]) {
    const texts = held.slice(0, count).map(({ text }) => text);
    const cells = splitCells(texts.join('\n'), header.delimiter);
    if (cells === 'open quote' && count < MAX_LINES_IN_ROW) {
      if (count === held.length && !isEnd) return;
      if (count++ < held.length) continue;
    }

    if (typeof cells === 'string' || (count > 1 && cells.length !== header.columns.length)) {
      held.shift();
      yield { line: first.number, fault: 'has a quote that does not end with its cell.' };
    } else {
      held.splice(0, count);
      if (cells.some(Boolean)) yield toRow(first.number, cells, header);
    }
    count = 1;
  }
}

export async function* readCsv(lines: AsyncIterable<Line>): AsyncGenerator<FileRow> {
  let header: Header | null = null;
  const held: Line[] = [];
  for await (const line of lines) {
    if (header === null) {
      if (line.number > LAST_HEADER_LINE) break;
      header = readHeader(line);
    } else {
      held.push(line);
      yield* takeRows(held, header, false);
    }
  }

  if (header === null) {
    const message =
      'The file must be JSON Lines, or CSV with a header that has the columns organization and url.';
    throw new Refusal('invalid_request', message);
  }
  yield* takeRows(held, header, true);
}
