// Notes, while the tests run, each text that a call sends and each column that comes back null.
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Prisma } from '@/prisma/generated/client';

/** The two turn some of PostgreSQL's types into different values. */
export type Driver = 'prisma' | 'pg';

export interface Statement {
  place: string;
  driver: Driver;
  text: string;
  nullColumns: string[];
}

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const written = new Set<string>();

function write(statement: Statement): void {
  const line = JSON.stringify(statement);
  if (written.has(line)) return;
  written.add(line);
  const folder = process.env.SQL_RECORDS ?? '';
  mkdirSync(folder, { recursive: true });
  appendFileSync(join(folder, `${process.pid}.jsonl`), `${line}\n`);
}

function textOf([first, ...values]: unknown[]): string | undefined {
  if (typeof first === 'string') return first;
  if (Array.isArray(first)) return Prisma.sql(first as string[], ...values).text;
  return (first as { text?: string } | undefined)?.text;
}

function nullColumnsOf(result: unknown): string[] {
  const rows = Array.isArray(result) ? result : (result as { rows?: unknown[] } | null)?.rows;
  const columns = new Set<string>();
  for (const row of (rows ?? []) as Record<string, unknown>[]) {
    for (const name in row) if (row[name] === null) columns.add(name);
  }
  return [...columns].sort();
}

/** Prisma starts a statement only when it is awaited, and watching must not start it sooner. */
function watch(answer: unknown, see: (result: unknown) => void): void {
  if (answer instanceof Promise) return void answer.then(see, () => {});
  const lazy = answer as PromiseLike<unknown>;
  const then = lazy.then.bind(lazy);
  lazy.then = (onResult, onError) =>
    then((result) => (see(result), result)).then(onResult, onError);
}

export function recordSql(place: string, method: string, client: Methods): Methods {
  function call(...args: unknown[]): unknown {
    const answer = client[method]?.(...args);
    const text = textOf(args);
    if (text === undefined || !(answer instanceof Object && 'then' in answer)) return answer;

    const driver = client.$queryRawUnsafe === undefined ? 'pg' : 'prisma';
    write({ place, driver, text, nullColumns: [] });
    watch(answer, (result) => write({ place, driver, text, nullColumns: nullColumnsOf(result) }));
    return answer;
  }
  return { [method]: call };
}

/** One for each text that a call sent through a driver. */
export function readRecords(folder: string): Statement[] {
  const statements = new Map<string, Statement>();
  for (const name of readdirSync(folder)) {
    for (const line of readFileSync(join(folder, name), 'utf8').trim().split('\n')) {
      const statement = JSON.parse(line) as Statement;
      const key = [statement.place, statement.driver, statement.text].join(' ');
      statement.nullColumns.push(...(statements.get(key)?.nullColumns ?? []));
      statements.set(key, statement);
    }
  }
  return [...statements.values()];
}
