import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { connectionSettings } from './database';
import type { Logger } from './logger';

const RECONNECT_MS = 1000;
/** A connection that died without a word would otherwise stay deaf for good. */
const PING_MS = 10_000;

export interface Subscription {
  url: string;
  channel: string;
  log: Logger;
  onMessage: (payload: string) => void;
}

/** Hands on a channel's notifications until `stop`. Those sent while it reconnects are missed. */
export async function listen(subscription: Subscription, stop: AbortSignal): Promise<void> {
  const { url, channel, log, onMessage } = subscription;

  while (!stop.aborted) {
    const client = new pg.Client({ ...connectionSettings(url), query_timeout: PING_MS });
    const broken = new AbortController();
    const ended = AbortSignal.any([stop, broken.signal]);
    client.on('error', (error) => broken.abort(error));
    client.on('notification', ({ payload }) => onMessage(payload ?? ''));

    try {
      await client.connect();
      for (;;) {
        await client.query(`LISTEN ${pg.escapeIdentifier(channel)}`);
        await sleep(PING_MS, undefined, { signal: ended });
      }
    } catch (err) {
      if (!stop.aborted) log.warn({ err }, 'Stopped hearing wake-ups; reconnecting');
    }

    await client.end();
    if (!stop.aborted) await sleep(RECONNECT_MS);
  }
}
