// Writes what came of the attempts. Results stay in memory until they are committed, however long
// the database is away or a row is locked, so only a crash makes an attempt be repeated.
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import { SECOND } from '@/lib/values/time';
import { mayRaiseAlert, recordAndAlert, type HeldReport } from '../alerts/trouble';
import { hasConsequences, logHealth, recordWithConsequences, type Recorded } from './consequences';
import { placeAt } from '../lines';
import { recordAttempts, type RecordedLane } from '../store/attempts';
import { MAX_IN_HAND, type Lane } from './lane';
import type { Surroundings } from './scheduler';
import { Worklist } from './worklist';

/** A statement for each attempt would take more time than sending does. */
const GATHER_MS = 50;
/** A failure holds its lane until it is recorded, and an ordered delivery the next of its key. */
const GATHER_BRIEFLY_MS = 5;
const LANES_PER_STATEMENT = 500;
const TRANSACTIONS_AT_ONCE = 2;
/** After the shared statement has left a lane out this often, it gets a transaction of its own. */
const MAX_MISSES = 3;
const LOCKED_RETRY_MS = 500;

function reportOf(lane: Lane): HeldReport {
  const { notBefore } = lane.pace;
  return {
    lane,
    epoch: lane.ended[0]?.epoch ?? 0,
    attempts: [...lane.ended],
    notBefore: notBefore === 0 ? null : new Date(notBefore),
    revision: lane.settings?.revision ?? null,
  };
}

export class Recorder {
  private readonly together = new Worklist<Lane>(LANES_PER_STATEMENT, (lanes) =>
    this.recordTogether(lanes),
  );
  private readonly alone = new Worklist<Lane>(TRANSACTIONS_AT_ONCE, async (lanes) => {
    await Promise.all(lanes.map((lane) => this.recordAlone(lane)));
  });
  /** The lanes that wait for a transaction of their own, or are in it. */
  private readonly apart = new Set<Lane>();
  private readonly misses = new WeakMap<Lane, number>();

  constructor(
    private readonly around: Surroundings,
    private readonly gathers: boolean,
    private readonly onRound: () => void,
  ) {}

  /** The lane has something to be written. */
  note(lane: Lane): void {
    if (this.apart.has(lane)) return;
    // At an ordered endpoint, what is next waits for this record.
    const mayStarve = lane.turns.isOn && lane.ready.length === 0 && lane.heads.new === null;
    const isStarved = mayStarve && !lane.isBusy;
    const isUrgent = !this.gathers || isStarved || lane.ended.length >= MAX_IN_HAND / 3;
    const gatherMs = lane.unrecordedFailures > 0 || mayStarve ? GATHER_BRIEFLY_MS : GATHER_MS;
    this.together.add(lane, isUrgent ? 0 : gatherMs);
  }

  private setApart(lane: Lane): void {
    this.apart.add(lane);
    this.alone.add(lane);
  }

  private async recordTogether(lanes: Lane[]): Promise<void> {
    const { ctx } = this.around;
    const now = ctx.clock.now();
    const simple: [Lane, HeldReport][] = [];
    for (const lane of lanes) {
      if (this.apart.has(lane)) continue;
      if (hasConsequences(lane, now)) this.setApart(lane);
      else if (lane.ended.length > 0) simple.push([lane, reportOf(lane)]);
    }
    this.onRound();
    if (simple.length === 0) return;

    let written: Map<string, RecordedLane>;
    try {
      const reports = simple.map(([, report]) => report);
      const rows = reports.some(mayRaiseAlert)
        ? await ctx.prepared.$transaction((tx) => recordAndAlert(ctx, tx, reports, now))
        : await recordAttempts(ctx.prepared, reports, now);
      written = new Map(rows.map((row) => [row.id, row]));
    } catch (error) {
      await this.around.failed(error);
      // Taken one by one, a result that cannot be written keeps no other from being written.
      for (const [lane] of simple) {
        if (this.around.isClosed()) return;
        if (isDatabaseOutage(error)) this.note(lane);
        else this.setApart(lane);
      }
      return;
    }

    for (const [lane, { attempts, epoch }] of simple) {
      const row = written.get(lane.id);
      const misses = row === undefined ? (this.misses.get(lane) ?? 0) + 1 : 0;
      this.misses.set(lane, misses);
      if (row !== undefined) {
        logHealth(ctx, lane, row, attempts);
        this.settle(lane, attempts.length, {
          epoch,
          failingSince: row.failingSince,
          alerted: row.alerted,
        });
      } else if (misses < MAX_MISSES) {
        this.together.add(lane, GATHER_BRIEFLY_MS * misses);
      } else {
        this.setApart(lane);
      }
    }
  }

  private async recordAlone(lane: Lane): Promise<void> {
    const report = reportOf(lane);
    const takenBack = lane.toTakeBack.length;
    let health: Recorded | null = null;
    try {
      health = await recordWithConsequences(this.around.ctx, lane, report);
    } catch (error) {
      if (isDatabaseOutage(error) && !this.around.isClosed()) {
        setTimeout(() => this.alone.add(lane), LOCKED_RETRY_MS);
        return;
      }
      this.around.laneFailed(lane, error);
    }

    lane.toTakeBack.splice(0, takenBack);
    if (takenBack > 0) lane.rewind('asked', placeAt(new Date(0)));
    if (health === null || health.isPaused || health.epoch !== lane.settings?.epoch) lane.revise();
    if (health?.hasExpired) lane.turns.sweep();
    this.apart.delete(lane);
    this.misses.delete(lane);
    this.settle(lane, report.attempts.length, health);
    if (lane.ended.length + lane.toTakeBack.length > 0) this.note(lane);
  }

  /** Without `health`, the attempts were not written. */
  private settle(
    lane: Lane,
    count: number,
    health: Omit<Recorded, 'isPaused' | 'hasExpired'> | null,
  ): void {
    const { metrics, tracing } = this.around.ctx;
    const { id: endpointId, settings } = lane;
    if (tracing !== null && settings !== null) {
      const attempts = lane.ended.slice(0, count).map((one) => ({ ...one, endpointId, settings }));
      void tracing.then((loaded) => loaded.attempted(attempts));
    }
    if (health !== null) {
      lane.failingSince = health.failingSince;
      lane.alerted = health.alerted;
      for (const { result } of lane.ended.slice(0, count)) {
        metrics.attempts.inc({ result: result.cause ?? 'success' });
        metrics.attemptSeconds.observe(result.durationMs / SECOND);
      }
    }
    lane.settle(count, health?.epoch ?? null);
    this.around.consider(lane);
  }
}
