import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '@/lib/values/setup-error';
import { MINUTE } from '@/lib/values/time';

const STOP_DEADLINE_MS = 2 * MINUTE;

/**
 * Aborts when the process is asked to stop, or has lost the `postbode start` that forked it.
 * A second signal changes nothing: one Ctrl-C arrives twice, from the terminal and from npm.
 */
export function listenForStop(): AbortSignal {
  const controller = new AbortController();
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) {
    process.on(event, () => controller.abort());
  }
  // The parent may have gone while this process was loading.
  if (process.connected === false) controller.abort();

  void untilStopped(controller.signal).then(async () => {
    await sleep(STOP_DEADLINE_MS, undefined, { ref: false });
    console.error('Postbode could not finish its work in time, and stops without it.');
    process.exit(1);
  });
  return controller.signal;
}

export async function untilStopped(stopping: AbortSignal): Promise<void> {
  if (!stopping.aborted) await once(stopping, 'abort');
}

/** Waits, but not past a stop. Returns whether to go on. */
export function pause(ms: number, stopping: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal: stopping }).catch(() => false);
}

/** Gives up waiting for the work at a stop, so that the caller can clean up. */
export function unlessStopped<Result>(
  work: Promise<Result>,
  stopping: AbortSignal,
): Promise<Result> {
  const interruption = untilStopped(stopping).then(() => {
    throw new SetupError('Interrupted.');
  });
  return Promise.race([work, interruption]);
}
