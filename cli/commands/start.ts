import { readSettings } from '@/lib/config';
import { loadProducts } from '@/lib/catalog';
import { migrate } from '@/lib/platform/migrations/migrate';
import { checkInstallation } from '@/lib/installation';
import { createFirstOperatorLink } from '@/lib/identity';
import { withContext } from '../command-context';
import { ownDatabase } from '../database';
import { runParts } from '../parts';
import { unlessStopped } from '../stopping';

export async function start(stopping: AbortSignal, { dev = false } = {}): Promise<void> {
  const settings = readSettings();
  // A faulty file is reported before a database is made.
  const products = loadProducts(settings.productsDir);

  const { config, close } = await ownDatabase(settings);
  try {
    await unlessStopped(migrate(config.databaseUrl), stopping);
    await withContext(config, checkInstallation, { products });

    await runParts(config, { dev }, stopping, async () => {
      const link = await withContext(config, createFirstOperatorLink, { products });
      const lines = [`Postbode is running at ${config.publicUrl}`];
      if (settings.databaseUrl === null) lines.push(`Its data is in ${settings.dataDir}`);
      if (link !== null)
        lines.push('', 'Open this one-time link to become its operator:', link.url);
      console.log(`\n${lines.join('\n')}\n`);
    });
  } finally {
    await close();
  }
}
