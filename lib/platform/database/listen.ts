// One connection hears the notifications of all that listen in a process. It is open only while
// somebody needs it.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { SECOND } from '@/lib/values/time';
import type { Logger } from '../logger';
import { promptly, readOnlyError, type Connection } from './connection';

const RECONNECT_MS = SECOND / 2;
/** A connection that died without a word would otherwise stay deaf for good. */
const PING_MS = 3 * SECOND;

export interface Subscription {
  /** By the name of their channel, as `ctx.channel()` gives it. */
  handlers: Record<string, (payload: string) => void>;
  /** Called each time that listening begins. What was sent before that has been missed. */
  onConnect?: () => void;
  /** Called when the connection turns out to be broken, or cannot be made. */
  onDisconnect?: () => void;
}

interface Session {
  connection: Promise<Connection>;
  broken: AbortController;
  users: number;
  /** node-postgres wants a connection's statements one after the other. */
  turn: Promise<unknown>;
}

/** A standby hears nothing, so it counts as a broken connection. */
async function ping(connection: Connection): Promise<void> {
  const { rows } = await connection.query<{ readOnly: boolean }>(
    promptly(`SELECT current_setting('transaction_read_only')::bool AS "readOnly"`),
  );
  if (rows[0]?.readOnly !== false) throw readOnlyError();
}

export class Listener {
  private readonly subscriptions = new Set<Subscription>();
  private session: Session | null = null;

  constructor(
    private readonly open: () => Promise<Connection>,
    private readonly log: Logger,
  ) {}

  /** Hands on notifications until `stop`, and reconnects as often as it takes. It never rejects. */
  async listen(subscription: Subscription, stop: AbortSignal): Promise<void> {
    this.subscriptions.add(subscription);
    let hasWarned = false;
    while (!stop.aborted) {
      const onConnect = (): void => {
        hasWarned = false;
        subscription.onConnect?.();
      };
      const channels = Object.keys(subscription.handlers);
      await this.share((session) => this.hear(session, channels, onConnect, stop)).catch(
        (err: unknown) => {
          if (stop.aborted || hasWarned) return;
          subscription.onDisconnect?.();
          hasWarned = true;
          this.log.warn({ err }, 'Stopped hearing wake-ups; reconnecting');
        },
      );
      await sleep(RECONNECT_MS, undefined, { signal: stop }).catch(() => {});
    }
    this.subscriptions.delete(subscription);
  }

  /** Lends the connection for a short question, which then waits for no pool. */
  use<Result>(ask: (connection: Connection) => Promise<Result>): Promise<Result> {
    return this.share((session) => this.run(session, ask));
  }

  private async hear(
    session: Session,
    channels: string[],
    onConnect: () => void,
    stop: AbortSignal,
  ): Promise<void> {
    await this.run(session, async (connection) => {
      for (const name of channels) {
        await connection.query(promptly(`LISTEN ${pg.escapeIdentifier(name)}`));
      }
    });
    if (!stop.aborted) onConnect();

    const ended = AbortSignal.any([stop, session.broken.signal]);
    for (;;) {
      await sleep(PING_MS, undefined, { signal: ended });
      await this.run(session, ping);
    }
  }

  /** Any failure ends the session for all who share it. */
  private run<Result>(
    session: Session,
    ask: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    const answer = session.turn.then(async () => {
      session.broken.signal.throwIfAborted();
      return ask(await session.connection);
    });
    session.turn = answer.catch((error: unknown) => session.broken.abort(error));
    return answer;
  }

  private async share<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    if (this.session === null || this.session.broken.signal.aborted) this.session = this.start();
    const { session } = this;
    session.users += 1;
    try {
      return await work(session);
    } finally {
      session.users -= 1;
      if (session.users === 0) {
        session.broken.abort();
        await session.connection.then((connection) => connection.end()).catch(() => {});
      }
    }
  }

  private start(): Session {
    const broken = new AbortController();
    const connection = this.open().then((opened) => {
      opened.on('error', (error) => broken.abort(error));
      opened.on('notification', ({ channel, payload = '' }) => {
        for (const { handlers } of this.subscriptions) handlers[channel]?.(payload);
      });
      return opened;
    });
    return { connection, broken, users: 0, turn: Promise.resolve() };
  }
}
