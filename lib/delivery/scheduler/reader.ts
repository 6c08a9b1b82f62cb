// Keeps the lanes supplied: one statement reads what is due for all lanes that have room.
import type { Context } from '@/lib/context';
import type { EventRecord } from '@/lib/destinations';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';
import { cancelQueuedAsHolder } from '../changes';
import { bodyOf, eventIdsOf, readEventRecords } from '../draft';
import { dueFrom, type Line, type Place } from '../lines';
import { redraftPending } from '../redraft';
import { readDue, type DueAnswer, type DueDelivery, type DueRequest } from '../store/read-due';
import { withdrawPending } from '../withdrawing';
import type { Lane } from './lane';
import { needOf } from './need';
import type { OpenSettings } from './open-settings';
import type { Portion } from './limiter';
import type { Surroundings } from './scheduler';
import { Lease } from './lease';
import { watchForStall } from './stall-guard';
import { Worklist } from './worklist';

const LANES_PER_READ = 500;
const NOTHING: Portion = { deliveries: 0, bytes: 0 };

interface Read extends DueRequest {
  lane: Lane;
}

/** What the deliveries of one read have in common. */
interface Found {
  batchEvents: ReadonlyMap<string, EventRecord>;
  isStale: () => boolean;
  now: number;
}

export class Reader {
  readonly list = new Worklist<Lane>(LANES_PER_READ, (lanes) => this.readFor(lanes));
  /** Lanes that the limiter has turned away. */
  private readonly starved = new Set<Lane>();
  private readonly lease: Lease;

  constructor(private readonly around: Surroundings) {
    this.lease = new Lease(around.ctx);
  }

  /** Call it when the limiter has been given something back. */
  askAgain(): void {
    for (const lane of this.starved) this.list.add(lane);
    this.starved.clear();
  }

  /** The line's head is taken away meanwhile, so that news during the read can set a new one. */
  private begin(lane: Lane, rivals: number, now: number): Read | null {
    const need = lane.isBusy || lane.isClosed ? null : needOf(lane, now);
    if (typeof need !== 'object' || need?.kind !== 'read') {
      this.around.consider(lane);
      return null;
    }

    const { line } = need;
    const wanted = { count: Math.max(1, lane.room), size: lane.bodyBytes, rivals };
    const portion = line === null ? NOTHING : this.around.limiter.reserve(lane, wanted);
    if (portion === null) {
      this.starved.add(lane);
      return null;
    }

    const from = line === null ? null : lane.heads[line];
    if (line !== null) lane.heads[line] = null;
    lane.isBusy = true;
    lane.isOutdated = false;
    return {
      lane,
      endpointId: lane.id,
      shard: lane.shard.number,
      revision: hasOldProduct(this.around.ctx, lane) ? null : (lane.settings?.revision ?? null),
      line: line ?? 'new',
      from,
      limit: portion.deliveries,
      maxBytes: portion.bytes,
    };
  }

  private async fetch(reads: readonly Read[]): Promise<[(DueAnswer | undefined)[], Found]> {
    const { prepared, clock } = this.around.ctx;
    const hasStalled = watchForStall();
    const askedAt = performance.now();
    const answers = await readDue(prepared, reads);

    const eventIds = reads.flatMap(({ lane }, index) =>
      (answers[index]?.deliveries ?? [])
        .filter(({ id, kind, fits }) => kind === 'batch' && fits && !lane.inHand.has(id))
        .flatMap(eventIdsOf),
    );
    const batchEvents = await readEventRecords(prepared, eventIds);
    const withdrawals = answers.find((answer) => answer !== undefined)?.withdrawals;
    if (withdrawals !== undefined) await this.lease.renew(withdrawals, askedAt);
    const isStale = (): boolean => hasStalled() || !this.lease.covers(withdrawals ?? NaN);
    return [answers, { batchEvents, isStale, now: clock.now().getTime() }];
  }

  private async readFor(lanes: Lane[]): Promise<void> {
    const { ctx, limiter, consider } = this.around;
    const now = ctx.clock.now().getTime();
    const reads = lanes.flatMap(
      (lane, index) => this.begin(lane, this.list.size + lanes.length - index - 1, now) ?? [],
    );
    if (reads.length === 0) return;

    const fetched = await this.fetch(reads).catch((error: unknown) => this.around.failed(error));
    for (const [index, read] of reads.entries()) {
      const { lane } = read;
      limiter.add(lane, -read.limit, -read.maxBytes);
      lane.isBusy = false;
      try {
        if (fetched === undefined) undo(read);
        else this.take(read, fetched[0][index], fetched[1]);
      } catch (error) {
        undo(read);
        this.around.laneFailed(lane, error);
      }
      lane.release();
      consider(lane);
    }
    // What was reserved and not used is free again.
    if (this.list.size === 0) this.askAgain();
  }

  private take({ lane, line, from }: Read, answer: DueAnswer | undefined, found: Found): void {
    const { around } = this;
    if (answer === undefined) return around.forget(lane);
    if (answer.fence !== lane.shard.fence) return around.lose(lane.shard);
    if (answer.settings !== null) lane.adopt(around.ctx, answer.settings);
    const { settings } = lane;
    if (settings === null || settings.endpoint === null || from === null) return;

    const mayTake = !lane.isOutdated && !lane.isClosed && lane.pace.notBefore <= found.now;
    let room = mayTake ? lane.room : 0;
    for (const row of answer.deliveries) {
      const place: Place = { dueAt: row.dueAt, id: row.id };
      const held = lane.inHand.get(row.id);
      lane.bodyBytes = row.bytes;
      if (held !== undefined) {
        const hasMoved = held.line !== line || held.dueAt.getTime() !== row.dueAt.getTime();
        if (hasMoved) held.movedTo = { line, place };
        if (row.fits) continue;
        return lane.rewind(line, place);
      }

      if (row.fits && lane.turns.mustWait(row.orderGroup, line, place)) continue;

      const isSendable =
        !settings.isStopped && row.format === settings.format && !row.holdsWithdrawn;
      if (!isSendable || !row.fits || room <= 0 || dueFrom(line, row) > found.now) {
        lane.rewind(line, place);
        if (!isSendable) this.tidy(lane, settings, line, row);
        return;
      }
      this.hold(lane, settings, line, row, found);
      room -= 1;
    }
  }

  private hold(
    lane: Lane,
    settings: OpenSettings,
    line: Line,
    row: DueDelivery,
    found: Found,
  ): void {
    const { id, dueAt, format, type, eventId, eventAt, eventData } = row;
    const findEvent = (wanted: string): EventRecord | undefined =>
      eventAt === null || eventData === null
        ? found.batchEvents.get(wanted)
        : { id: wanted, type, at: eventAt, data: eventData };
    const body = bodyOf(settings.product, settings.environment === 'live', row, findEvent);
    if (body === null) throw new Error(`An event of the pending delivery ${id} is missing.`);

    const { attemptCount, failures, scheduledAt, isRepeat, orderGroup, bytes } = row;
    lane.hold({
      id,
      dueAt,
      line,
      format,
      type,
      eventId,
      body,
      bytes,
      attemptCount,
      failures,
      scheduledAt,
      isRepeat,
      orderGroup,
      isStale: found.isStale,
    });
  }

  /** For a delivery that cannot be sent as it is. */
  private tidy(lane: Lane, settings: OpenSettings, line: Line, row: DueDelivery): void {
    const { ctx, hear } = this.around;
    const from: Place = { dueAt: row.dueAt, id: row.id };
    this.around.chore(lane, async () => {
      // Whoever stopped the endpoint may have died before all that was queued had been cancelled.
      if (settings.isStopped) return cancelQueuedAsHolder(ctx, lane);
      if (row.holdsWithdrawn) return withdrawPending(ctx, lane, { line, from });
      hear(await redraftPending(ctx, lane, { line, from, skip: [...lane.inHand.keys()] }));
    });
  }
}

/** Whether the product has changed since the lane's settings were opened with it. */
export function hasOldProduct(ctx: Context, { settings }: Lane): boolean {
  return (
    settings !== null &&
    settings.productId !== ALERT_PRODUCT_ID &&
    settings.product !== ctx.products.get(settings.productId)
  );
}

function undo({ lane, line, from }: Read): void {
  if (from !== null) lane.rewind(line, from);
  lane.revise();
}
