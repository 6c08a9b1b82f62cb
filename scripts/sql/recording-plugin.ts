import { relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import type { Plugin } from 'vitest/config';
import { CHECKED_FOLDERS, findCalls, SQL_METHOD } from './calls.ts';

/** Turns `db.$queryRaw` into `recordSql(place, '$queryRaw', db).$queryRaw`, on the same lines. */
export function addRecording(path: string, code: string): string {
  const file = ts.createSourceFile(path, code, ts.ScriptTarget.Latest, true);
  const insertions = findCalls(file)
    .filter(({ node }) => node !== undefined)
    .flatMap(({ place, method }) => [
      { at: method.expression.getStart(), text: `recordSql('${place}', '${method.name.text}', ` },
      { at: method.expression.end, text: ')' },
    ]);

  let changed = code;
  for (const { at, text } of insertions.toSorted((a, b) => b.at - a.at)) {
    changed = changed.slice(0, at) + text + changed.slice(at);
  }
  return `${changed}\nimport { recordSql } from ${JSON.stringify(resolve('scripts/sql/record.ts'))};`;
}

/** With SQL_RECORDS set to a folder, the tests leave there the statements that they ran. */
export function recordSqlPlugin(): Plugin {
  return {
    name: 'record-sql',
    enforce: 'pre',
    apply: () => process.env.SQL_RECORDS !== undefined,
    transform(code, path) {
      const [folder = ''] = relative('.', path).split(sep);
      if (!CHECKED_FOLDERS.includes(folder) || !SQL_METHOD.test(code)) return null;
      return { code: addRecording(path, code), map: null };
    },
  };
}
