import { setFlagsFromString } from 'node:v8';
import { readSettings } from '@/lib/config';
import { createContext } from '@/lib/runtime';
import { isReachable } from '@/lib/installation';
import { startWorkerMonitor } from '@/server/worker-monitor';
import { startWorker } from '@/worker/main';
import { deployedConfig } from '../database';
import { runUntilStopped, shutDown, waitForDatabase } from '../life-cycle';

export async function worker(stopping: AbortSignal): Promise<void> {
  // On a large machine V8 lets a heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const ctx = createContext(await deployedConfig(readSettings()), 'worker');
  let running: Awaited<ReturnType<typeof startWorker>> | null = null;
  const isHealthy = async (): Promise<boolean> =>
    running?.isHealthy() === true && (await isReachable(ctx));

  const port = ctx.config.workerPort;
  const monitor = port === null ? null : await startWorkerMonitor(ctx, { port, isHealthy });
  try {
    if (!(await waitForDatabase(ctx, stopping))) return;
    running = await startWorker(ctx);
    ctx.log.info('The worker is ready');
    if (ctx.config.smtpUrl === null) {
      ctx.log.warn('SMTP_URL is not set, so e-mails to owners wait unsent');
    }
    await runUntilStopped(ctx, stopping);
  } finally {
    await shutDown(ctx, async () => {
      await running?.stop();
      await monitor?.stop();
    });
  }
}
