import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { withConnection } from '@/lib/platform/database/with-connection';
import { checkSql } from '@/scripts/sql/check';
import { readRecords } from '@/scripts/sql/record';
import { addRecording } from '@/scripts/sql/recording-plugin';
import { temporaryFolder } from '../../support/temporary-folder';
import { freshWorld } from '../../support/world';

const PATH = 'test/platform/sql-check/statements.ts';

it('finds each statement that does not fit the schema or its row type, and no other', async () => {
  const { ctx } = await freshWorld();
  const folder = await temporaryFolder();
  const source = readFileSync(PATH, 'utf8');
  writeFileSync(join(folder, 'recorded.ts'), addRecording(PATH, source));
  const { statements } = await import(join(folder, 'recorded.ts'));

  vi.stubEnv('SQL_RECORDS', join(folder, 'records'));
  await statements.runRight(ctx.db);
  await statements.runWrong(ctx.prepared);
  await statements.runNull(ctx.db);
  vi.unstubAllEnvs();

  const records = readRecords(join(folder, 'records'));
  const { faults } = await withConnection(ctx.config.databaseUrl, (client) =>
    checkSql(client, [PATH], records),
  );
  const nameAt = (line: string) => source.split('\n')[Number(line) - 1]!.trim().split(':')[0]!;
  expect(faults.map((fault) => fault.replace(/^\S+:(\d+):\d+/, (_, at) => nameAt(at)))).toEqual([
    'wrongColumn PostgreSQL refuses it: column "emial" of relation "users" does not exist.',
    'wrongTable PostgreSQL refuses it: relation "user_list" does not exist.',
    expect.stringMatching(/^noIndex .* no unique or exclusion constraint/),
    'wrongType The column "a" is text, which prisma does not return as number.',
    'wrongName The row type has "a", which is not returned.',
    'wrongName The column "email" is not in the row type.',
    expect.stringMatching(/^wrongLabel .* does not return as "king"/),
    'wrongItems The column "a" is int4[], which prisma does not return as string[].',
    'noRowType The column "email" is not in the row type.',
    'countInPg The column "a" is int8, which pg does not return as bigint.',
    expect.stringMatching(/^neverRun .* no source test ran it/),
    'runWrong The column "a" is text, which pg does not return as Date.',
    'runNull The column "a" was null in a test, but is declared as string.',
  ]);
});
