import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@/lib/platform/logger';

export interface Chore {
  name: string;
  everyMs: number;
  run: () => Promise<unknown>;
}

/** Runs a chore until `stop`, never twice at once. A failure is logged, and the next round comes. */
export async function repeat(chore: Chore, log: Logger, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    await chore.run().catch((err: unknown) => log.warn({ err }, `The ${chore.name} failed`));
    await sleep(chore.everyMs, undefined, { signal: stop }).catch(() => undefined);
  }
}
