import { SetupError } from '@/lib/values/setup-error';
import type { Cipher } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';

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
