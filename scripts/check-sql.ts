// Checks every raw SQL statement, and its row type, against the migrated schema.
//
// A lint rule such as SafeQL's sees only the source, while many of our statements are put together
// from fragments as they run. So the source tests record those, in the folder SQL_RECORDS. Without
// that variable, this script first runs the tests itself.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ts from 'typescript';
import { withConnection } from '@/lib/platform/database/with-connection';
import { CHECKED_FOLDERS } from './sql/calls';
import { checkSql } from './sql/check';
import { readRecords, type Statement } from './sql/record';
import { withMigratedDatabase } from './with-migrated-database';
import { OUTBOX_SQL } from '@/cli/outbox/table';

function recordSourceTests(): Statement[] {
  const folder = mkdtempSync(join(tmpdir(), 'postbode-sql-'));
  try {
    const env = { ...process.env, SQL_RECORDS: folder };
    execFileSync('npx', ['vitest', 'run', '--project', 'source'], { env, stdio: 'inherit' });
    return readRecords(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const { SQL_RECORDS } = process.env;
const records = SQL_RECORDS === undefined ? recordSourceTests() : readRecords(SQL_RECORDS);
const paths = CHECKED_FOLDERS.flatMap((folder) => ts.sys.readDirectory(folder, ['.ts', '.tsx']));

const { statementCount, faults } = await withMigratedDatabase((url) =>
  withConnection(url, async (client) => {
    // The relay's statements are for the vendor's database.
    await client.query(OUTBOX_SQL);
    return checkSql(client, paths, records);
  }),
);
if (faults.length === 0) {
  console.error(`All ${statementCount} statements fit the schema and their row types.`);
} else {
  console.error(faults.join('\n'));
  process.exitCode = 1;
}
