import { Readable } from 'node:stream';
import { stringify, type Options } from 'csv-stringify/sync';
import type { Page } from '@/lib/values/page';

type Cell = string | number | Date | null | undefined;
export type CsvColumns<Item> = Record<string, (item: Item) => Cell>;

/** Rows are read this many at a time, and no sooner than the download takes them. */
export const CSV_PAGE = 200;

/**
 * Dutch and German spreadsheets cut a line at semicolons, also within these quotes, so a formula
 * could start after one.
 */
function escapeInnerFormulas(text: string): string {
  return text.replace(/[;\t\r\n](?=[ "]*[=+\-@])/g, "$&'");
}

const options: Options = {
  escape_formulas: true,
  quoted_string: true,
  record_delimiter: 'windows',
  cast: { date: (time) => time.toISOString(), string: escapeInnerFormulas },
};

export function streamCsv<Item>(
  columns: CsvColumns<Item>,
  readPage: (cursor: string | undefined) => Promise<Page<Item>>,
): Readable {
  async function* chunks(): AsyncGenerator<string> {
    // Without the byte order mark, Excel does not read the file as UTF-8.
    yield stringify([Object.keys(columns)], { ...options, bom: true });
    let cursor: string | undefined;
    do {
      const page = await readPage(cursor);
      const rows = page.items.map((item) => Object.values(columns).map((cellOf) => cellOf(item)));
      yield stringify(rows, options);
      cursor = page.nextCursor ?? undefined;
    } while (cursor !== undefined);
  }
  return Readable.from(chunks(), { objectMode: false });
}
