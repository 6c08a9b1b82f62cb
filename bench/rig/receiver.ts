import { setTimeout as sleep } from 'node:timers/promises';
import { serverCertificate } from '@/test/support/certificates';
import { startHelperProcess } from './helper-process';
import type { Inbox, Question, Tally } from './receiver-process';

export const ORIGINS = 10;
const POLL_MS = 100;
const PATIENCE_MS = 180_000;

export interface Receiver {
  origins: string[];
  register(inboxes: Inbox[]): Promise<void>;
  reset(): Promise<void>;
  /** Throws if a signature was wrong, or if it takes minutes. */
  waitUntil(isDone: (tally: Tally) => boolean): Promise<Tally>;
  tally(): Promise<Tally>;
  stop(): Promise<void>;
}

export async function startReceiver(): Promise<Receiver> {
  const helper = await startHelperProcess('bench/rig/receiver-process.ts');
  const ask = <Answer>(question: Question): Promise<Answer> => helper.ask(question);

  async function waitUntil(isDone: (tally: Tally) => boolean): Promise<Tally> {
    const deadline = performance.now() + PATIENCE_MS;
    for (;;) {
      const tally = await ask<Tally>({ kind: 'count' });
      if (tally.unverified > 0) throw new Error('A delivery had a wrong signature.');
      if (isDone(tally)) return tally;
      if (performance.now() > deadline) throw new Error(`Only ${tally.events} events arrived.`);
      await sleep(POLL_MS);
    }
  }

  return {
    origins: await ask({ kind: 'listen', origins: ORIGINS, certificate: serverCertificate() }),
    register: (inboxes) => ask({ kind: 'register', inboxes }),
    reset: () => ask({ kind: 'reset' }),
    tally: () => ask({ kind: 'tally' }),
    waitUntil,
    stop: () => helper.stop(),
  };
}

/** Events a second from the first arrival, until all have come or `seconds` have passed. */
export async function arrivalRate(
  receiver: Receiver,
  limits: { events: number; seconds: number },
): Promise<number> {
  const secondsOf = ({ firstAt, lastAt }: Tally): number => (lastAt - firstAt) / 1000;
  const tally = await receiver.waitUntil(
    (now) => now.events >= limits.events || secondsOf(now) >= limits.seconds,
  );
  return tally.events / secondsOf(tally);
}
