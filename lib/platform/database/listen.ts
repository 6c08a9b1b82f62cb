import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { connectionSettings } from './database';
import type { Logger } from '../logger';

const RECONNECT_MS = 1000;
/** A connection that died without a word would otherwise stay deaf for good. */
const PING_MS = 10_000;

export interface Subscription {
  url: string;
  log: Logger;
  /** By the name of their channel. */
  handlers: Record<string, (payload: string) => void>;
}

/** Hands on notifications until `stop`. Those sent while it reconnects are missed. */
export async function listen(subscription: Subscription, stop: AbortSignal): Promise<void> {
  const { url, log, handlers } = subscription;
  const commands = Object.keys(handlers).map((name) => `LISTEN ${pg.escapeIdentifier(name)}`);

  while (!stop.aborted) {
    const client = new pg.Client({ ...connectionSettings(url), query_timeout: PING_MS });
    const broken = new AbortController();
    const ended = AbortSignal.any([stop, broken.signal]);
    client.on('error', (error) => broken.abort(error));
    client.on('notification', ({ channel, payload }) => handlers[channel]?.(payload ?? ''));

    try {
      await client.connect();
      for (;;) {
        await client.query(commands.join(';'));
        await sleep(PING_MS, undefined, { signal: ended });
      }
    } catch (err) {
      if (!stop.aborted) log.warn({ err }, 'Stopped hearing wake-ups; reconnecting');
    }

    await client.end();
    if (!stop.aborted) await sleep(RECONNECT_MS);
  }
}
