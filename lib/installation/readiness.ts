// Whether a process may start its work, and whether it can go on with it.
import { pendingMigrations } from '@/lib/platform/migrations/migrate';
import { DatabaseUnreachable } from '@/lib/platform/database/connection';
import type { Context } from '@/lib/context';
import { SetupError } from '@/lib/values/setup-error';
import type { Cipher } from '@/lib/platform/encryption';
import { applyProductsAtStart } from './apply-products';

/** Rejects if the database cannot be reached. */
export async function isMigrated(ctx: Context): Promise<boolean> {
  const client = await ctx.pools.general.connect().catch((error: unknown) => {
    throw new DatabaseUnreachable(error);
  });
  try {
    return (await pendingMigrations(client)).length === 0;
  } finally {
    client.release();
  }
}

/** Whether the connections that events pass through lead to a server that takes writes. */
export async function isReachable(ctx: Context): Promise<boolean> {
  try {
    const [row] = await ctx.prepared.$queryRaw<{ readOnly: boolean }[]>`
      SELECT current_setting('transaction_read_only')::bool AS "readOnly"`;
    return row?.readOnly === false && (await ctx.pools.checkStalls());
  } catch {
    return false;
  }
}

const KNOWN_TEXT = 'postbode';

export function opensCheck(cipher: Cipher, secretCheck: string): boolean {
  try {
    return cipher.decrypt(secretCheck) === KNOWN_TEXT;
  } catch {
    return false;
  }
}

export function wrongSecret(): SetupError {
  return new SetupError(
    'POSTBODE_SECRET is not the secret that this database is encrypted with. Set it to the one ' +
      'used before. To move to a new one, run `postbode secret change`.',
  );
}

/** The first process to use a database leaves the mark by which later ones are checked. */
export async function checkSecret(ctx: Context): Promise<void> {
  let installation = await ctx.db.installation.findFirst();
  if (installation === null) {
    const data = { secretCheck: ctx.cipher.encrypt(KNOWN_TEXT) };
    await ctx.db.installation.createMany({ data, skipDuplicates: true });
    installation = await ctx.db.installation.findFirstOrThrow();
  }
  if (!opensCheck(ctx.cipher, installation.secretCheck)) throw wrongSecret();
}

/** Applies new product files, or throws a SetupError if the settings do not fit the database. */
export async function checkInstallation(ctx: Context): Promise<void> {
  await checkSecret(ctx);
  await applyProductsAtStart(ctx, ctx.productFiles);
}
