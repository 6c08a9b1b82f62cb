import { join } from 'node:path';
import { readSettings, variablesWith, type Config, type Variables } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { ensureFolder } from '@/lib/platform/data-folder';
import { loadProducts } from '@/lib/catalog';
import { migrate } from '@/lib/platform/migrations/migrate';
import { withConnection } from '@/lib/platform/database/with-connection';
import type { Context } from '@/lib/context';
import { checkInstallation } from '@/lib/installation';
import { withContext } from '../command-context';
import { ownDatabase } from '../database';
import { printTallies, printWelcome } from '../demo/announce';
import { HISTORY_MS, makeHistory } from '../demo/history';
import { incidents } from '../demo/incidents';
import { startMailSink } from '../demo/mail-sink';
import { addReader } from '../demo/reader';
import { Receivers } from '../demo/receivers';
import { sampleTypes } from '../demo/sample-events';
import { setUpCustomers } from '../demo/set-up';
import { SkippingClock } from '../demo/skipping-clock';
import { pastTraffic, runTraffic } from '../demo/traffic';
import { copyForFraming, startVendorPage, type VendorPage } from '../demo/vendor-page';
import { runParts } from '../parts';

/** Whatever the shell has set for a real installation, the demo touches nothing of it. */
const ownVariables: Variables = {
  HOST: '127.0.0.1',
  DATABASE_URL: '',
  POSTBODE_SECRET: '',
  SMTP_URL: '',
  OIDC_ISSUER: '',
  OIDC_CLIENT_ID: '',
  OIDC_CLIENT_SECRET: '',
  OTEL_SDK_DISABLED: 'true',
};

/** The endpoints of an earlier run lead to receivers that are gone. */
async function startAfresh(databaseUrl: string): Promise<void> {
  await withConnection(databaseUrl, (client) =>
    client.query('DROP SCHEMA IF EXISTS public, pgboss CASCADE'),
  );
  await migrate(databaseUrl);
}

async function runDemo(
  ownConfig: Config,
  vendorPage: VendorPage,
  dev: boolean,
  stopping: AbortSignal,
): Promise<void> {
  const allowedOrigins = new Set(ownConfig.allowedOrigins);
  // Its endpoints fail on purpose, and the warnings about that would bury the links.
  const logLevel = variablesWith({}).LOG_LEVEL ? ownConfig.logLevel : 'error';
  // Its receivers are on this machine, where no proxy could reach them.
  const config = { ...ownConfig, allowedOrigins, logLevel, proxyUrl: null };
  const clock = new SkippingClock(HISTORY_MS);

  async function run(ctx: Context): Promise<void> {
    await checkInstallation(ctx);
    await ctx.queue.boss.start();
    const receivers = new Receivers(ctx, allowedOrigins);
    const mailSink = await startMailSink();
    try {
      console.error('Making a day of history…');
      const spare = await receivers.add();
      const customers = await setUpCustomers(ctx, receivers);
      const runReader = await addReader(ctx, customers);
      const moments = [...pastTraffic(ctx, customers), ...incidents(ctx, customers)];
      await makeHistory(ctx, clock, moments, stopping);
      receivers.resetTally();

      const variables = {
        LOG_LEVEL: config.logLevel,
        ...ownVariables,
        SMTP_URL: mailSink.url,
        POSTBODE_PRODUCTS: config.productsDir,
        POSTBODE_ALLOWED_ORIGINS: [...allowedOrigins].join(','),
        POSTBODE_PROXY_URL: '',
      };
      await runParts(config, { variables, dev }, stopping, async (ending) => {
        if (customers[0]) vendorPage.show(ctx, customers[0]);
        await printWelcome(ctx, customers, spare.origin, vendorPage.origin);
        await Promise.all([
          runTraffic(`http://${config.host}:${config.port}`, customers, ending),
          runReader(`http://${config.host}:${config.port}`, ending),
          printTallies(receivers, ending),
        ]);
      });
    } finally {
      receivers.close();
      mailSink.close();
    }
  }

  await withContext(config, run, { clock });
}

export async function demo(stopping: AbortSignal, { dev = false } = {}): Promise<void> {
  const settings = readSettings(variablesWith(ownVariables));
  const products = [...loadProducts(settings.productsDir).values()];
  if (products.every((product) => sampleTypes(product).length === 0)) {
    throw new SetupError(
      'The demo builds its events from examples. Give an event type an "example".',
    );
  }

  // Where root has to run PostgreSQL as another account, that account passes through this folder.
  await ensureFolder(settings.dataDir, 0o711);
  const dataDir = join(settings.dataDir, 'demo');
  const { config, close } = await ownDatabase({ ...settings, dataDir });
  const vendorPage = await startVendorPage();
  try {
    const productsDir = join(dataDir, 'products');
    await copyForFraming(settings.productsDir, productsDir, vendorPage.origin);
    await startAfresh(config.databaseUrl);
    await runDemo({ ...config, productsDir }, vendorPage, dev, stopping);
  } finally {
    vendorPage.close();
    await close();
  }
}
