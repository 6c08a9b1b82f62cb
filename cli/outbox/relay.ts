// Publishes the committed rows of a vendor's outbox table. A row is removed only once Postbode has
// answered for it, and always goes with the same idempotency key. So whenever the relay, Postbode
// or the database dies, each row still becomes exactly one event.
import { Connector } from '@/lib/platform/database/connection';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import type { Logger } from '@/lib/platform/logger';
import { errorCode, messageOf } from '@/lib/platform/read-error';
import { SetupError } from '@/lib/values/setup-error';
import { MAX_REQUEST_BYTES } from '@/sdk/src/entry';
import { retryDelayMs, sendBulk, type Server } from '@/sdk/src/transport';
import { pause } from '../stopping';
import { MAX_ROW_MIB, OutboxTable, type OutboxRow, type RefusedRow } from './table';

const MAX_ROWS = 1000;
/** A trigger with NOTIFY would be sooner, but would make the vendor's commits take turns. */
const POLL_MS = 25;
const NO_SUCH_TABLE = '42P01';
/** These say nothing against a row. */
const KEY_REFUSALS = ['unauthorized', 'forbidden'];

/** A stop lets the request that is under way finish. */
const neverAborted = new AbortController().signal;

export class Relay {
  private readonly connector: Connector;
  /** Shrinks for large rows, and to find the one row for which a whole request is refused. */
  private limit = MAX_ROWS;
  private failures = 0;

  constructor(
    databaseUrl: string,
    private readonly server: Server,
    private readonly log: Logger,
  ) {
    this.connector = new Connector(databaseUrl);
  }

  /** Resolves after a stop. It rejects only for what the operator must mend. */
  async run(stopping: AbortSignal): Promise<void> {
    while (!stopping.aborted) {
      try {
        await this.relayOnOneConnection(stopping);
      } catch (error) {
        refuseIfLasting(error);
        // Many large rows may be what took too long, and then the same read would fail for ever.
        this.limit = 1;
        await pause(this.noteFailure(`The outbox cannot be read: ${messageOf(error)}`), stopping);
      }
    }
  }

  private async relayOnOneConnection(stopping: AbortSignal): Promise<void> {
    const connection = await this.connector.connect();
    try {
      const table = new OutboxTable(connection);
      await table.lookIn(this.connector.address.schema);
      await table.hasRows();
      this.log.info('The relay is ready');

      while (!stopping.aborted) {
        const waitMs = (await table.hasRows())
          ? await table.takeTurn(() => this.relay(table))
          : null;
        if (waitMs !== 0) await pause(waitMs ?? POLL_MS, stopping);
      }
    } finally {
      await connection.end();
    }
  }

  /** Relays some rows, and returns how long to wait before the next. */
  private async relay(table: OutboxTable): Promise<number> {
    const rows = await table.read(this.limit, MAX_REQUEST_BYTES);
    if (rows.length === 0) return POLL_MS;

    const error = `too_large: The row is over ${MAX_ROW_MIB} MiB, and the limit for data is 256 KiB.`;
    const tooLarge = rows.filter(({ json }) => json === '').map(({ id }) => ({ id, error }));
    if (tooLarge.length > 0) {
      await this.settle(table, [], tooLarge);
      return 0;
    }

    const reply = await sendBulk(this.server, rows, neverAborted);
    if (reply.kind === 'outage') return this.noteFailure(reply.error.message, reply.retryAfterMs);
    const results = reply.kind === 'answered' ? reply.results : [reply.error];

    const refusal = reply.kind === 'answered' ? reply.ofWholeRequest : reply.error;
    if (refusal !== undefined && KEY_REFUSALS.includes(refusal.code)) {
      throw new SetupError(`Postbode refuses POSTBODE_KEY: ${refusal.message}`);
    }
    if (refusal?.code === 'not_found') {
      throw new SetupError('POSTBODE_URL must be the address of Postbode, without a path.');
    }
    if (refusal !== undefined && rows.length > 1) {
      this.limit = Math.ceil(rows.length / 2);
      return 0;
    }

    const published: string[] = [];
    const refused: RefusedRow[] = [];
    for (const [index, result] of results.entries()) {
      const { id } = rows[index] as OutboxRow;
      if (typeof result === 'string') published.push(id);
      else if (result.code !== 'unavailable') {
        refused.push({ id, error: `${result.code}: ${result.message}`.replaceAll('\0', '') });
      }
    }
    await this.settle(table, published, refused);
    if (published.length + refused.length === 0) return this.noteFailure('Postbode is busy.');

    if (this.failures > 0) this.log.info('Relaying again');
    this.failures = 0;
    const isFull = rows.reduce((sum, { json }) => sum + json.length, 0) > MAX_REQUEST_BYTES / 2;
    this.limit = Math.min(MAX_ROWS, 2 * (isFull ? rows.length : this.limit));
    return isFull || rows.length > 100 ? 0 : POLL_MS;
  }

  private async settle(
    table: OutboxTable,
    published: string[],
    refused: RefusedRow[],
  ): Promise<void> {
    await table.settle(published, refused);
    if (refused[0] !== undefined) {
      this.log.warn({ count: refused.length, first: refused[0] }, 'Rows were refused, and stay');
    }
  }

  /** Returns how long to wait. An outage is logged when it begins. */
  private noteFailure(message: string, retryAfterMs = 0): number {
    if (this.failures === 0) this.log.warn(`${message} The rows stay, and are tried again.`);
    this.failures += 1;
    return retryDelayMs(this.failures, retryAfterMs);
  }
}

function refuseIfLasting(error: unknown): void {
  if (error instanceof SetupError) throw error;
  if (errorCode(error) === NO_SUCH_TABLE) {
    throw new SetupError(
      'The database of OUTBOX_DATABASE_URL has no table postbode_outbox. Make it with: postbode outbox sql',
    );
  }
  if (!isDatabaseOutage(error)) {
    throw new SetupError(
      `The outbox cannot be used: ${messageOf(error)}. Check OUTBOX_DATABASE_URL.`,
    );
  }
}
