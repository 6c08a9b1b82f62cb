import { readSettings, type OidcConfig, type Settings } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { loadProducts } from '@/lib/catalog';
import { checkMailServer } from '@/lib/mail';
import { hasCluster } from '@/lib/platform/postgres/cluster';
import { messageOf } from '@/lib/platform/read-error';
import type { Context } from '@/lib/context';
import { checkOidcProvider, OIDC_CALLBACK_PATH } from '@/lib/identity';
import { checkSecret, isMigrated, previewStart } from '@/lib/installation';
import { readQueueHealth } from '@/lib/overview';
import { NOT_MIGRATED, withDatabase } from '../command-context';
import { checkProxy } from '@/lib/destinations';

const LONG_DELAY_SECONDS = 60;

/** Postbode runs, but not as it should in production. */
class Warning extends Error {}

function print(verdict: string, subject: string, text: string): void {
  const heading = `${verdict.padEnd(6)}${subject.padEnd(12)}`;
  console.log(heading + text.replaceAll('\n', `\n${' '.repeat(heading.length)}`));
}

function reportFault(subject: string, error: unknown): void {
  print(error instanceof Warning ? 'warn' : 'FAIL', subject, messageOf(error));
  if (!(error instanceof Warning)) process.exitCode = 1;
}

/** A check says what it found, or throws what is wrong and how to mend it. */
async function examine(subject: string, check: () => string | Promise<string>): Promise<boolean> {
  try {
    print('ok', subject, await check());
    return true;
  } catch (error) {
    reportFault(subject, error);
    return false;
  }
}

function checkAddress({ publicUrl, host }: Settings): string {
  const { hostname, protocol } = new URL(publicUrl);
  if (hostname === 'localhost' && host !== '127.0.0.1' && host !== 'localhost') {
    throw new Warning(`HOST is ${host}, but links lead to ${publicUrl}. Set PUBLIC_URL.`);
  }
  if (hostname !== 'localhost' && protocol === 'http:') {
    throw new Warning(`Keys and sessions travel to ${publicUrl} unencrypted. Put HTTPS in front.`);
  }
  return `Served at ${publicUrl}`;
}

async function checkMail({ smtpUrl, mailFrom }: Settings): Promise<string> {
  if (smtpUrl === null) throw new Warning('E-mails to owners wait unsent. Set SMTP_URL.');
  await checkMailServer(smtpUrl).catch((error: unknown) => {
    throw new SetupError(`The mail server cannot be used: ${messageOf(error)}. Check SMTP_URL.`);
  });
  return `The server accepts a connection. Mail is from ${mailFrom}`;
}

async function describeProxy(proxyUrl: string): Promise<string> {
  await checkProxy(proxyUrl);
  return `${new URL(proxyUrl).origin} answers, and does not turn us away`;
}

async function checkSignIn(oidc: OidcConfig, publicUrl: string): Promise<string> {
  const advice = await checkOidcProvider(oidc, publicUrl);
  const found = `${oidc.issuer} answers. The redirect URI is ${publicUrl}${OIDC_CALLBACK_PATH}`;
  return advice === null ? found : `${found}\n${advice}`;
}

async function checkWorker(ctx: Context): Promise<string> {
  const { workersAlive, oldestDueSeconds, sendsMail, networkDownSince } =
    await readQueueHealth(ctx);
  if (workersAlive === 0) {
    throw new SetupError(
      'No worker is running, so nothing is sent. Run `postbode worker` or `postbode start`.',
    );
  }
  if (networkDownSince !== null) {
    throw new Warning('A worker cannot send, as its network or the proxy fails. See its log.');
  }
  if (oldestDueSeconds > LONG_DELAY_SECONDS) {
    const delay = Math.round(oldestDueSeconds);
    throw new Warning(`A delivery has been due for ${delay} s. See the overview, or add a worker.`);
  }
  if (ctx.config.smtpUrl !== null && !sendsMail) {
    throw new Warning('No worker sends mail. Give the workers SMTP_URL too.');
  }
  return `${workersAlive} running`;
}

async function checkProductsInUse(ctx: Context): Promise<string> {
  const { remarks } = await previewStart(ctx, ctx.productFiles);
  if (remarks.length > 0) throw new Warning(remarks.join('\n'));
  return 'Every product, plan and mode exists';
}

async function examineDatabase(ctx: Context): Promise<void> {
  const migrated = await isMigrated(ctx);
  print('ok', 'database', 'Reachable');
  if (!migrated) return reportFault('migrations', NOT_MIGRATED);
  print('ok', 'migrations', 'All applied');

  await examine('secret', () => checkSecret(ctx).then(() => 'Fits the database'));
  await examine('in use', () => checkProductsInUse(ctx));
  await examine('worker', () => checkWorker(ctx));
}

export async function doctor(stopping: AbortSignal): Promise<void> {
  let settings: Settings;
  try {
    settings = readSettings();
  } catch (error) {
    return reportFault('settings', error);
  }
  const { productsDir, databaseUrl, dataDir } = settings;

  await examine('settings', () => checkAddress(settings));
  await examine('mail', () => checkMail(settings));
  const { oidc, publicUrl, proxyUrl } = settings;
  if (proxyUrl !== null) await examine('proxy', () => describeProxy(proxyUrl));
  if (oidc !== null) await examine('sign-in', () => checkSignIn(oidc, publicUrl));
  if (!(await examine('products', () => [...loadProducts(productsDir).keys()].join(', ')))) return;

  if (databaseUrl === null && !hasCluster(dataDir)) {
    const advice = 'Set DATABASE_URL, or run `postbode start` to make one.';
    return reportFault('database', `There is none in ${dataDir}. ${advice}`);
  }
  await withDatabase(settings, stopping, examineDatabase).catch((error: unknown) =>
    reportFault('database', error),
  );
}
