import { rename } from 'node:fs/promises';
import { systemActor } from '@/lib/access';
import { SetupError } from '@/lib/values/setup-error';
import { keptSecret } from '@/lib/platform/data-folder';
import { changeSecret } from '@/lib/installation';
import { withMigratedDatabase } from '../command-context';
import { keptSecretPath } from '../database';

/** The new secret comes from the environment, as arguments show in the list of processes. */
export function secretChange(stopping: AbortSignal): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx, settings) => {
    if (settings.newSecret === ctx.config.secret) {
      throw new SetupError('POSTBODE_NEW_SECRET is the same as the present secret.');
    }
    if (settings.newSecret !== null) {
      const count = await changeSecret(ctx, systemActor, settings.newSecret);
      console.log(`Re-encrypted ${count} values. Start with the new secret as POSTBODE_SECRET.`);
      return;
    }
    if (settings.secret !== null) {
      throw new SetupError('Set POSTBODE_NEW_SECRET to the new secret, beside POSTBODE_SECRET.');
    }

    // It is on disk before anything depends on it, so a run that was cut short can be repeated.
    const path = keptSecretPath(settings);
    const count = await changeSecret(ctx, systemActor, await keptSecret(`${path}.next`));
    await rename(`${path}.next`, path);
    console.log(`Re-encrypted ${count} values. The new secret is in ${path}`);
  });
}
