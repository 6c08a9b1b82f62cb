import { destinationOf } from '@/lib/destinations/destination';
import { Pace } from './pace';
import { Signal } from '@/lib/platform/signal';
import type { Context } from '@/lib/context';
import { cancelQueued } from './cancel-queued';
import { openEndpoint } from '@/lib/destinations/open-endpoint';
import type { Budget } from './budget';
import { claimLane, type Claim } from './claim-lane';
import { Dispatcher, type Holding } from './dispatcher';
import { makeBatches } from './make-batches';
import { readDue, type DueDelivery } from './read-due';

/** How often a lane that waits for answers looks whether it should end. */
const CHECK_MS = 500;

export interface LaneOptions {
  budget: Budget;
  /** How long to stay with nothing to do. Steady traffic then needs no new job for each event. */
  lingerMs: number;
}

function rateOf({ format, rateLimitPerMinute }: Claim): number | null {
  const { ratePerMinute } = destinationOf(format);
  if (ratePerMinute === null) return rateLimitPerMinute;
  return Math.min(rateLimitPerMinute ?? Infinity, ratePerMinute);
}

function isFirstAttempt({ background, failures }: DueDelivery): boolean {
  return !background && failures === 0;
}

/** One worker's turn at one endpoint: it reads what is due, and sends as room comes free. */
export class Lane {
  /** False once a read has found all that there was. */
  private mayHaveWork = true;
  private readonly signal = new Signal();
  private readonly pace = new Pace();
  private readonly dispatcher: Dispatcher;
  private holding: Holding | null = null;
  private lastRead: DueDelivery | undefined;
  private batchDueAt: Date | null = null;
  private isYielding = false;
  private busyAt = performance.now();

  constructor(
    private readonly ctx: Context,
    readonly endpointId: string,
    private readonly options: LaneOptions,
  ) {
    this.dispatcher = new Dispatcher(ctx, options.budget, this.pace, () => this.signal.ring());
  }

  /** Whether to wake it again at once. Behind a rate limit, the sweep does so when it is time. */
  get wantsAnotherTurn(): boolean {
    return this.mayHaveWork && this.pace.allowance(this.ctx.clock.now()) > 0;
  }

  /** There is a new delivery or a waiting event. */
  nudge(): void {
    this.mayHaveWork = true;
    this.signal.ring();
  }

  /** The endpoint has been changed, paused or deleted. */
  revise(): void {
    if (this.holding !== null) this.holding.isOutdated = true;
    this.signal.ring();
  }

  /** Starts nothing more, and ends once the attempts under way are recorded. */
  yield(): void {
    this.isYielding = true;
    this.signal.ring();
  }

  /** Rejects on a fault of ours. What was not recorded stays due. */
  async run(): Promise<void> {
    this.options.budget.lanes += 1;
    try {
      await this.claim();
      while (this.holding !== null && !this.isYielding && this.dispatcher.fault === null) {
        if (this.holding.isOutdated) await this.claim();
        else if (!(await this.step(this.holding))) break;
      }
    } finally {
      await Promise.all(this.dispatcher.inHand.values());
      this.options.budget.lanes -= 1;
    }
    if (this.dispatcher.fault !== null) throw this.dispatcher.fault;
  }

  private async claim(): Promise<void> {
    const before = this.holding?.claim;
    const claim = await claimLane(this.ctx)({ endpointId: this.endpointId, fence: before?.fence });
    if (claim === null || claim.isStopped) {
      this.holding = null;
      this.mayHaveWork = false;
      // Whoever stopped the endpoint may have died before all that was queued had been cancelled.
      if (claim !== null) await cancelQueued(this.ctx, claim.id);
      return;
    }

    if (claim.epoch !== before?.epoch) this.pace.restart(claim.notBefore);
    this.dispatcher.atGate.getsAnswers = claim.getsAnswers;
    this.pace.ratePerMinute = rateOf(claim);
    this.holding = { claim, channel: openEndpoint(this.ctx, claim), isOutdated: false };
    this.lastRead = undefined;
    this.mayHaveWork = true;
  }

  /** Sends or sleeps. Returns false when the turn is over. */
  private async step(holding: Holding): Promise<boolean> {
    const now = this.ctx.clock.now();
    const isBatchDue = this.batchDueAt !== null && this.batchDueAt <= now;
    const room = this.dispatcher.room(now);
    if (room > 0 && (this.mayHaveWork || isBatchDue)) {
      await this.sendDue(holding, room);
      return true;
    }

    const isBatchAhead = this.batchDueAt !== null && !isBatchDue;
    if (this.dispatcher.inHand.size > 0 || isBatchAhead) this.busyAt = performance.now();
    const lingerLeft = this.busyAt + this.options.lingerMs - performance.now();
    if (this.dispatcher.inHand.size === 0 && lingerLeft <= 0) return false;

    const waits = [this.batchDueAt, this.pace.notBefore]
      .map((time) => (time?.getTime() ?? 0) - now.getTime())
      .filter((ms) => ms > 0);
    await this.signal.wait(Math.min(CHECK_MS, ...waits));
    return true;
  }

  private async sendDue(holding: Holding, room: number): Promise<void> {
    const { ctx, dispatcher, lastRead } = this;
    this.mayHaveWork = false;
    const due = await readDue(ctx)({
      endpointId: this.endpointId,
      limit: room,
      maxBytes: dispatcher.freeBytes,
      skip: [...dispatcher.inHand.keys()],
      afterDueAt: lastRead?.dueAt,
      afterId: lastRead?.id,
    });
    const { fence, revision } = holding.claim;
    if (due === null || due.fence !== fence || due.revision !== revision) {
      return this.revise();
    }

    const now = ctx.clock.now();
    const deliveries = this.isYielding ? [] : due.deliveries.slice(0, dispatcher.room(now));
    this.pace.started(deliveries.length, now);
    for (const delivery of deliveries) dispatcher.start(holding, delivery);

    // Only a read from the very start can show that no more is due: a publish that committed
    // late can lie before `lastRead`.
    const isBacklog = due.mayBeMore || deliveries.length < due.deliveries.length;
    this.mayHaveWork ||= isBacklog || lastRead !== undefined;
    this.lastRead = isBacklog ? deliveries.findLast(isFirstAttempt) : undefined;

    this.batchDueAt = due.batchDueAt;
    const hasRoom = dispatcher.room(now) > 0 || deliveries.some(({ background }) => background);
    if (due.batchDueAt !== null && due.batchDueAt <= now && hasRoom) {
      this.batchDueAt = null;
      const made = await makeBatches(ctx)({
        claim: holding.claim,
        room: Math.max(1, dispatcher.room(now)),
      });
      this.mayHaveWork ||= made;
    }
  }
}
