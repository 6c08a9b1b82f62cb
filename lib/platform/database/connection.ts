// Every connection to PostgreSQL is opened here, so that all have the same encryption and settings.
import type { Socket } from 'node:net';
import pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { SECOND } from '@/lib/values/time';
import { errorCode, messageOf } from '../read-error';
import { readDatabaseUrl, type DatabaseAddress, type Encryption } from './database-url';

export type SessionSettings = Record<string, string>;

/** How long a server may take to let us in, or to answer a question that costs it nothing. */
export const ANSWER_MS = 5 * SECOND;
export const READ_ONLY = '25006';

const NOT_ALLOWED_IN = '28000';
const GOODBYE_MS = SECOND;

export class Connection extends pg.Client {
  /** Of its process on the server. It is asked for, as a pooler makes one up for the handshake. */
  serverPid = 0;
  /** node-postgres keeps this false from sending a statement until all of its answer is in. */
  declare readyForQuery: boolean;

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
    super(`Cannot connect to the database: ${messageOf(cause)}. Check DATABASE_URL.`, { cause });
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
  private encryption: Encryption;

  constructor(url: string) {
    this.address = readDatabaseUrl(url);
    this.encryption = this.address.encryptions[0] ?? false;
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

  /** Under `prefer` and `allow`, a server that refuses one way is tried, and kept to, the other. */
  async negotiate<Result>(connect: () => Promise<Result>): Promise<Result> {
    const tried = this.encryption;
    try {
      return await connect();
    } catch (error) {
      const other = this.address.encryptions.find((encryption) => encryption !== tried);
      const isRefused = errorCode(error) === NOT_ALLOWED_IN || /SSL|TLS/.test(messageOf(error));
      if (other === undefined || !isRefused) throw error;
      this.encryption = other;
      return connect().catch((secondError: unknown) => {
        this.encryption = tried;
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
    const { rows } = await connection.query<{ pid: number; readOnly: boolean }>(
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
