// Every connection to PostgreSQL is opened here, so that all have the same encryption and settings.
import type { Socket } from 'node:net';
import pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { MINUTE, SECOND } from '@/lib/values/time';
import { errorCode, messageOf } from '../read-error';
import { readDatabaseUrl, type DatabaseAddress, type Encryption } from './database-url';

export type SessionSettings = Record<string, string>;

/** How long a server may take to let us in, or to answer a question that costs it nothing. */
export const ANSWER_MS = 5 * SECOND;
export const READ_ONLY = '25006';

const NOT_ALLOWED_IN = '28000';
const GOODBYE_MS = SECOND;
/** A server that once could not encrypt must not be spoken to in the clear for good. */
const FALLBACK_MS = MINUTE;

export class Connection extends pg.Client {
  /** Of its process on the server. It is asked for, as a pooler makes one up for the handshake. */
  serverPid = 0;
  /** node-postgres keeps this false from sending a statement until all of its answer is in. */
  declare readyForQuery: boolean;
  /** From the handshake. */
  declare processID: number;

  constructor(config?: pg.ClientConfig) {
    super(config);
    // The statement under way rejects with the same error, which unheard would end the process.
    this.on('error', () => {});
  }

  get socket(): Socket {
    return this.connection.stream as Socket;
  }

  /** A server that has gone silent never answers our goodbye. */
  override end(callback?: (error: Error) => void): Promise<void> {
    setTimeout(() => this.socket.destroy(), GOODBYE_MS).unref();
    return super.end().then(() => (callback as (() => void) | undefined)?.());
  }
}

export class DatabaseUnreachable extends SetupError {
  /** The server is there and said no, so waiting will not help. */
  readonly isLoginRefused: boolean;

  constructor(cause: unknown) {
    const advice = /certificate/i.test(messageOf(cause))
      ? "Check the host in DATABASE_URL, and give your provider's certificate as sslrootcert."
      : 'Check DATABASE_URL.';
    super(`Cannot connect to the database: ${messageOf(cause)}. ${advice}`, { cause });
    this.isLoginRefused = errorCode(cause)?.startsWith('28') ?? false;
  }
}

/** A statement with a time limit of its own. */
export function promptly(text: string, values: unknown[] = []): pg.QueryConfig {
  const statement = { text, values, query_timeout: ANSWER_MS };
  return statement;
}

/** After a failover the same address may lead to a standby for a while, so it is left at once. */
export function readOnlyError(): Error {
  return Object.assign(new Error('the server is read-only'), { code: READ_ONLY });
}

export class Connector {
  readonly address: DatabaseAddress;
  private fallbackUntil = 0;

  constructor(url: string) {
    this.address = readDatabaseUrl(url);
  }

  private get encryption(): Encryption {
    const [preferred = false, other = preferred] = this.address.encryptions;
    return performance.now() < this.fallbackUntil ? other : preferred;
  }

  get clientConfig(): pg.ClientConfig {
    return {
      ...this.address.client,
      ssl: this.encryption,
      application_name: 'postbode',
      connectionTimeoutMillis: ANSWER_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10 * SECOND,
    };
  }

  /** Under `prefer` and `allow`, a server that refuses one way is tried the other way. */
  async negotiate<Result>(connect: () => Promise<Result>): Promise<Result> {
    const tried = this.encryption;
    try {
      return await connect();
    } catch (error) {
      const { encryptions } = this.address;
      const isRefused = errorCode(error) === NOT_ALLOWED_IN || /SSL|TLS/.test(messageOf(error));
      if (encryptions.length === 1 || !isRefused) throw error;
      this.fallbackUntil = tried === encryptions[0] ? performance.now() + FALLBACK_MS : 0;
      return connect().catch((secondError: unknown) => {
        throw /does not support SSL/.test(messageOf(secondError)) ? error : secondError;
      });
    }
  }

  /** A connection on which nothing is set yet. */
  connect(): Promise<Connection> {
    return this.negotiate(async () => {
      const connection = new Connection(this.clientConfig);
      await connection.connect().catch((error: unknown) => {
        connection.socket.destroy();
        throw error;
      });
      return connection;
    });
  }

  /** The URL's options may change `preferences`, but not what our statements rely on. */
  async setUp(connection: Connection, preferences: SessionSettings = {}): Promise<void> {
    const settings = {
      ...preferences,
      ...this.address.settings,
      search_path: pg.escapeIdentifier(this.address.schema),
      // Prisma sends times without an offset, and drops the offset of those that it reads.
      timezone: 'UTC',
      datestyle: 'ISO, MDY',
      intervalstyle: 'postgres',
      client_encoding: 'UTF8',
      standard_conforming_strings: 'on',
      default_transaction_isolation: 'read committed',
    };
    const { rows } = await connection.query<{ pid: number; readOnly: boolean; count: string }>(
      promptly(
        `SELECT pg_backend_pid() AS pid, current_setting('transaction_read_only')::bool AS "readOnly",
           count(set_config(key, value, false))
         FROM json_each_text($1)`,
        [JSON.stringify(settings)],
      ),
    );
    if (rows[0]?.readOnly !== false) throw readOnlyError();
    connection.serverPid = rows[0].pid;
  }

  async open(preferences?: SessionSettings): Promise<Connection> {
    const connection = await this.connect();
    await this.setUp(connection, preferences).catch((error: unknown) => {
      connection.socket.destroy();
      throw error;
    });
    return connection;
  }
}
