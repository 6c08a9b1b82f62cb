// Brings together each call's row type, from the compiler, its texts, from the source or from the
// tests, and what PostgreSQL says of those.
import { readFileSync } from 'node:fs';
import type pg from 'pg';
import ts from 'typescript';
import { messageOf } from '@/lib/platform/read-error';
import { findCalls, SQL_METHOD, type Call } from './calls';
import { compareRow } from './compare';
import { describeStatement } from './describe';
import type { Statement } from './record';

/** These calls have no statement of their own: they hand on ours, pg-boss's and the migrations. */
const RELAYS = new Set([
  'lib/platform/database/prepared-database.ts client.query(statement)',
  'lib/platform/database/queue-connection.ts client.query(text, values)',
  'lib/platform/database/queue-connection.ts queue.query(text, values)',
  'lib/platform/migrations/migrate.ts client.query(sql)',
]);

const NEVER_SEEN =
  'This statement is put together as it runs, and no source test ran it, so it cannot be checked.';

export interface Report {
  statementCount: number;
  /** Each begins with its place. */
  faults: string[];
}

function createProgram(paths: string[]): ts.Program {
  const { config } = ts.readConfigFile('tsconfig.json', (path) => ts.sys.readFile(path)) as {
    config: { compilerOptions: object };
  };
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, process.cwd());
  return ts.createProgram(paths, { ...options, baseUrl: process.cwd(), incremental: false });
}

function declaredIn(checker: ts.TypeChecker, { method }: Call): string {
  const declaration = checker.getSymbolAtLocation(method.name)?.declarations?.[0];
  return declaration?.getSourceFile().fileName ?? '';
}

/** Other things have a member named `query` too. */
function sendsSql(checker: ts.TypeChecker, call: Call): boolean {
  if (RELAYS.has(`${call.place.split(':')[0]} ${call.node?.getText()}`)) return false;
  return call.method.name.text !== 'query' || declaredIn(checker, call).includes('@types/pg/');
}

function mayBeFragment(type: ts.Type): boolean {
  if (type.isUnion()) return type.types.some(mayBeFragment);
  const isOpen =
    type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter);
  return isOpen !== 0 || type.getProperty('strings') !== undefined;
}

/** The statement's text, if the source spells it out. */
function writtenText(checker: ts.TypeChecker, { node }: Call): string | undefined {
  const source = node && (ts.isCallExpression(node) ? node.arguments[0] : node.template);
  if (source === undefined) return undefined;
  if (ts.isStringLiteralLike(source)) return source.text;
  if (!ts.isTemplateExpression(source) || !ts.isTaggedTemplateExpression(source.parent)) return;

  const spans = source.templateSpans;
  if (spans.some((span) => mayBeFragment(checker.getTypeAtLocation(span.expression)))) return;
  return source.head.text + spans.map((span, at) => `$${at + 1}${span.literal.text}`).join('');
}

function statementsOf(checker: ts.TypeChecker, call: Call, records: Statement[]): Statement[] {
  const seen = records.filter(({ place }) => place === call.place);
  const text = writtenText(checker, call);
  if (seen.length > 0 || text === undefined) return seen;
  const driver = declaredIn(checker, call).includes('prisma/generated') ? 'prisma' : 'pg';
  return [{ place: call.place, driver, text, nullColumns: [] }];
}

/** Undefined if the caller takes no rows. */
function rowTypeOf(checker: ts.TypeChecker, { method, node }: Call): ts.Type | undefined {
  if (node === undefined) return undefined;
  if (method.name.text === 'query') {
    return node.typeArguments?.[0] && checker.getTypeFromTypeNode(node.typeArguments[0]);
  }
  if (!method.name.text.startsWith('$query')) return undefined;
  const rows = checker.getAwaitedType(checker.getTypeAtLocation(node));
  return rows?.getNumberIndexType() ?? checker.getUnknownType();
}

/** `client` is connected to a migrated database. */
export async function checkSql(
  client: pg.Client,
  paths: string[],
  records: Statement[],
): Promise<Report> {
  const withCalls = paths.filter((path) => SQL_METHOD.test(readFileSync(path, 'utf8')));
  const program = createProgram(withCalls);
  const checker = program.getTypeChecker();
  const calls = withCalls
    .flatMap((path) => program.getSourceFile(path) ?? [])
    .flatMap(findCalls)
    .filter((call) => sendsSql(checker, call));

  const faults = new Set<string>();
  let statementCount = 0;
  for (const call of calls) {
    const statements = statementsOf(checker, call, records);
    if (statements.length === 0) faults.add(`${call.place} ${NEVER_SEEN}`);
    const row = rowTypeOf(checker, call);

    for (const statement of statements) {
      statementCount += 1;
      const differences = await describeStatement(client, statement.text).then(
        (columns) => (row === undefined ? [] : compareRow(checker, row, columns, statement)),
        (error: unknown) => [`PostgreSQL refuses it: ${messageOf(error)}.`],
      );
      for (const difference of differences) faults.add(`${call.place} ${difference}`);
    }
  }
  return { statementCount, faults: [...faults] };
}
