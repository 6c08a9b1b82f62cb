import { setTimeout as sleep } from 'node:timers/promises';
import type { Certificate } from '@/test/support/certificates';
import { startHelperProcess } from './helper-process';
import type { Behaviour, Listening, Question, Tally } from './receiver-process';

const POLL_MS = 100;
const PATIENCE_MS = 120_000;

export interface Address {
  url: string;
  secret: string;
}

export interface Receiver extends Listening {
  /** Says how the receiver treats these endpoints from now on. */
  register(endpoints: Address[], behaviour?: Behaviour): Promise<void>;
  /** Starts the tally anew. */
  reset(): Promise<void>;
  /** Closes the connections that senders have kept. */
  hangUp(): Promise<void>;
  /** Throws if a signature was wrong, or if it takes minutes. */
  waitUntil(isDone: (tally: Tally) => boolean): Promise<Tally>;
  waitForEvents(count: number): Promise<Tally>;
  tally(): Promise<Tally>;
  stop(): Promise<void>;
}

export async function startReceiver(
  hosts: number,
  certificate: Certificate,
  authority: string,
): Promise<Receiver> {
  const helper = await startHelperProcess('bench/rig/receiver-process.ts', authority);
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

  function register(endpoints: Address[], behaviour?: Behaviour): Promise<void> {
    const inboxes = endpoints.map(({ url, secret }) => ({
      path: new URL(url).pathname,
      secret,
      delayMs: behaviour?.delayMs,
      isFailing: behaviour?.isFailing,
      isTimed: behaviour?.isTimed,
    }));
    return ask({ kind: 'register', inboxes });
  }

  return {
    ...(await ask<Listening>({ kind: 'listen', hosts, certificate })),
    register,
    reset: () => ask({ kind: 'reset' }),
    hangUp: () => ask({ kind: 'hang up' }),
    tally: () => ask({ kind: 'tally' }),
    waitUntil,
    waitForEvents: (count) => waitUntil(({ events }) => events >= count),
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
