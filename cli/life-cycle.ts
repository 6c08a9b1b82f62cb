// What the web process and the worker share, from waiting for the database to stopping.
import { SetupError } from '@/lib/values/setup-error';
import { SECOND } from '@/lib/values/time';
import { messageOf } from '@/lib/platform/read-error';
import { refuseTransactionPooler } from '@/lib/platform/database/check-pooler';
import { DatabaseUnreachable } from '@/lib/platform/database/connection';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import { followCatalog } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { checkInstallation, checkSecret, isMigrated, isReachable } from '@/lib/installation';
import { closeContext } from '@/lib/runtime';
import { NOT_MIGRATED } from './command-context';
import { pause, unlessStopped, untilStopped } from './stopping';

const RETRY_MS = SECOND / 2;
/** Shorter than the pool keeps an idle connection, by which `secret change` sees this process. */
const WATCH_MS = 5 * SECOND;
const LAST_WAIT_MS = 10 * SECOND;
/** A release may upgrade pg-boss without a migration of ours, and pg-boss gives these no code. */
const QUEUE_NOT_MIGRATED = /^pg-boss (is not installed|database requires migrations)$/;

/** Whether waiting can help. It cannot with a missing grant, or a statement that is refused. */
function mayPass(error: unknown): boolean {
  if (error instanceof DatabaseUnreachable) return !error.isLoginRefused;
  return isDatabaseOutage(error) || QUEUE_NOT_MIGRATED.test(messageOf(error));
}

/** Null once the database can be used. */
async function findObstacle(ctx: Context): Promise<string | null> {
  try {
    await refuseTransactionPooler(ctx.config.databaseUrl);
    if (!(await isMigrated(ctx))) return NOT_MIGRATED;
    await checkInstallation(ctx);
    await ctx.queue.boss.start();
    return null;
  } catch (error) {
    if (mayPass(error)) return messageOf(error);
    if (error instanceof SetupError) throw error;
    throw new SetupError(`The database cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

/** The parts of a deployment start in any order, so each waits. False if it is stopped first. */
export async function waitForDatabase(ctx: Context, stopping: AbortSignal): Promise<boolean> {
  let lastObstacle: string | null = null;
  do {
    const obstacle = await findObstacle(ctx);
    if (obstacle === null) return !stopping.aborted;
    if (obstacle !== lastObstacle) ctx.log.warn({ cause: obstacle }, 'Waiting for the database');
    lastObstacle = obstacle;
  } while (await pause(RETRY_MS, stopping));
  return false;
}

async function watchSecret(ctx: Context, stopping: AbortSignal): Promise<void> {
  while (await pause(WATCH_MS, stopping)) {
    await checkSecret(ctx).catch((error: unknown) => {
      if (error instanceof SetupError) throw error;
    });
  }
}

/** Resolves at a stop. Throws if the database comes to have another secret, as after a restore. */
export async function runUntilStopped(ctx: Context, stopping: AbortSignal): Promise<void> {
  if (process.connected) process.send?.('ready');
  const ended = new AbortController();
  void followCatalog(ctx, ended.signal);
  await Promise.race([watchSecret(ctx, stopping), untilStopped(stopping)]).finally(() =>
    ended.abort(),
  );
  ctx.log.info('Stopping once the work in hand is done');
}

async function untilDatabaseIsGone(ctx: Context, finished: AbortSignal): Promise<void> {
  while (await pause(RETRY_MS, finished)) {
    const patience = AbortSignal.any([finished, AbortSignal.timeout(LAST_WAIT_MS)]);
    const answers = (): Promise<boolean> =>
      unlessStopped(isReachable(ctx), patience).catch(() => false);
    while (!(await answers())) {
      if (await pause(RETRY_MS, patience)) continue;
      if (!finished.aborted) ctx.log.warn('Stopping without the database, which does not answer');
      return;
    }
  }
}

/**
 * Lets `finishWork` run and closes the context, unless the database stays away. What could not be
 * recorded then is still pending there, and is done again.
 */
export async function shutDown(ctx: Context, finishWork: () => Promise<void>): Promise<void> {
  const finished = new AbortController();
  const closing = finishWork().then(() => closeContext(ctx));
  await Promise.race([closing, untilDatabaseIsGone(ctx, finished.signal)]).finally(() =>
    finished.abort(),
  );
}
