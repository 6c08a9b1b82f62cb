import { authorize, type Actor } from '@/lib/access';
import { SetupError } from '@/lib/values/setup-error';
import { HOUR } from '@/lib/values/time';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { IN_USE_LOCK } from '@/lib/platform/database/pools';
import { createCipher } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { opensCheck, wrongSecret } from './readiness';

const ROWS_PER_STEP = 1000;

export const encryptedColumns = [
  { table: 'endpoints', column: 'url_encrypted', idType: 'uuid' },
  { table: 'endpoints', column: 'headers_encrypted', idType: 'uuid' },
  { table: 'endpoints', column: 'certificate_encrypted', idType: 'uuid' },
  { table: 'endpoints', column: 'oauth2_encrypted', idType: 'uuid' },
  { table: 'endpoint_secrets', column: 'secret_encrypted', idType: 'int' },
  { table: 'imported_endpoints', column: 'digests_encrypted', idType: 'uuid' },
  { table: 'installation', column: 'secret_check', idType: 'int' },
] as const;

/**
 * A process with the old secret would go on writing what the new one cannot read. Each holds a
 * connection for as long as it runs, and one that starts now waits for the locks.
 */
async function excludeOtherProcesses(tx: Queryable): Promise<void> {
  await tx.$executeRaw`LOCK TABLE installation`;
  const [lock] = await tx.$queryRaw<{ isOurs: boolean }[]>`
    SELECT pg_try_advisory_xact_lock(${IN_USE_LOCK}) AS "isOurs"`;
  if (!lock?.isOurs) {
    throw new SetupError('Postbode is running on this database. Stop all its processes first.');
  }
}

async function rewriteColumn(
  tx: Queryable,
  names: (typeof encryptedColumns)[number],
  rewrite: (encrypted: string) => string,
): Promise<number> {
  const table = Prisma.raw(names.table);
  const column = Prisma.raw(names.column);
  const idType = Prisma.raw(names.idType);
  let count = 0;
  let after = Prisma.empty;
  for (;;) {
    // A deleted endpoint's URL is empty.
    const rows = await tx.$queryRaw<{ key: string; value: string }[]>`
      SELECT id::text AS key, ${column} AS value FROM ${table}
      WHERE ${column} <> '' ${after} ORDER BY id LIMIT ${ROWS_PER_STEP}`;
    const last = rows.at(-1);
    if (last === undefined) return count;

    const keys = rows.map((row) => row.key);
    const values = rows.map((row) => rewrite(row.value));
    count += await tx.$executeRaw`
      UPDATE ${table} SET ${column} = changed.value
      FROM unnest(${keys}::text[], ${values}::text[]) AS changed (key, value)
      WHERE id = changed.key::${idType}`;
    after = Prisma.sql`AND id > ${last.key}::text::${idType}`;
  }
}

/**
 * Encrypts everything under `newSecret`, in one transaction, and returns the number of values.
 * It must be this process's only use of the database. Run again, it changes nothing.
 */
export function changeSecret(ctx: Context, actor: Actor, newSecret: string): Promise<number> {
  authorize(actor, 'manage_installation');
  const newCipher = createCipher(newSecret);
  const rewrite = (encrypted: string): string => newCipher.encrypt(ctx.cipher.decrypt(encrypted));

  async function change(tx: Queryable): Promise<number> {
    await excludeOtherProcesses(tx);
    const installation = await tx.installation.findFirst();
    if (installation !== null) {
      if (opensCheck(newCipher, installation.secretCheck)) return 0;
      if (!opensCheck(ctx.cipher, installation.secretCheck)) throw wrongSecret();
    }

    let count = 0;
    for (const names of encryptedColumns) count += await rewriteColumn(tx, names, rewrite);
    return count;
  }

  return ctx.db.$transaction(change, { timeout: HOUR });
}
