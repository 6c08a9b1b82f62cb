import { eventBody } from '@/lib/destinations/json-body';
import type { Pace } from './pace';
import { nextStep } from './retry';
import { SECOND } from '@/lib/values/time';
import { GateOwner } from './gate';
import { watchForStall } from './stall-monitor';
import type { Context } from '@/lib/context';
import type { OpenEndpoint } from '@/lib/destinations/open-endpoint';
import type { Budget } from './budget';
import type { Claim } from './claim-lane';
import type { DueDelivery } from './read-due';
import { recordAttempt } from './record-attempt';
import type { EndedAttempt } from './write-attempts';

export interface Holding {
  claim: Claim;
  channel: OpenEndpoint;
  /** Set when the settings have changed. What has not gone out by then stays due. */
  isOutdated: boolean;
}

type Sent = Pick<EndedAttempt, 'startedAt' | 'result'>;

function bodyOf(claim: Claim, { eventId, eventAt, type, content }: DueDelivery): Buffer {
  if (eventId === null || eventAt === null) return Buffer.from(content);
  const event = { id: eventId, type, at: eventAt, data: content };
  return Buffer.from(eventBody({ kind: 'event', event, livemode: claim.environment === 'live' }));
}

/** The attempts of one lane, each from its start until it is recorded. */
export class Dispatcher {
  /** By delivery id. */
  readonly inHand = new Map<string, Promise<void>>();
  /** The first fault of ours. The attempt that met it is not recorded, and so stays due. */
  fault: Error | null = null;
  readonly atGate = new GateOwner();

  private bytes = 0;
  private unrecordedFailures = 0;

  constructor(
    private readonly ctx: Context,
    private readonly budget: Budget,
    private readonly pace: Pace,
    private readonly onChange: () => void,
  ) {}

  /** Those that are under way, or wait at the gate. */
  private get requests(): number {
    return this.atGate.inside + this.atGate.waiting.length;
  }

  get freeBytes(): number {
    return Math.max(1, this.budget.bytesPerLane - this.bytes);
  }

  /** How many attempts may start now. */
  room(now: Date): number {
    const connections = Math.min(this.pace.connections, this.budget.requestsPerLane);
    const isIdle = this.requests === 0;
    // What a failure means for the lane, such as holding its batches, is known once it is recorded.
    if (this.unrecordedFailures > 0) return 0;
    if (!isIdle && this.bytes >= this.budget.bytesPerLane) return 0;
    // While that many have yet to go out, there is time to gather room for one larger read.
    if (this.atGate.waiting.length >= connections / 4) return 0;

    return Math.max(
      0,
      Math.min(
        connections - this.requests,
        // Sending goes on while results are written, but a crash must not repeat very much.
        2 * connections - this.inHand.size,
        this.pace.allowance(now),
      ),
    );
  }

  start(holding: Holding, delivery: DueDelivery): void {
    const settled = this.attempt(holding, delivery)
      .catch((error: unknown) => {
        this.fault ??= error instanceof Error ? error : new Error(String(error));
      })
      .then(() => {
        this.inHand.delete(delivery.id);
        this.onChange();
      });
    this.inHand.set(delivery.id, settled);
  }

  /** Null if it does not count, which leaves the delivery due. */
  private async send(holding: Holding, delivery: DueDelivery): Promise<Sent | null> {
    const { ctx, budget } = this;
    const body = bodyOf(holding.claim, delivery);
    const hasStalled = watchForStall();

    if (this.requests === 0) budget.busyLanes += 1;
    this.bytes += body.length;
    await budget.gate.enter(this.atGate);
    try {
      if (holding.isOutdated || hasStalled()) return null;
      const startedAt = ctx.clock.now();
      ctx.metrics.queueSeconds.observe((startedAt.getTime() - delivery.dueAt.getTime()) / SECOND);

      const parcel = { id: delivery.eventId ?? delivery.id, type: delivery.type, body };
      const result = await holding.channel.send(() => ({ ...parcel, now: startedAt }), {
        answers: this.atGate.getsAnswers,
      });
      if (result === null) return null;
      this.atGate.getsAnswers = result.status !== null;
      // No answer, while we were not listening, is no fault of the endpoint.
      return result.status === null && hasStalled() ? null : { startedAt, result };
    } finally {
      budget.gate.leave(this.atGate);
      this.bytes -= body.length;
      if (this.requests === 0) budget.busyLanes -= 1;
    }
  }

  private async attempt(holding: Holding, delivery: DueDelivery): Promise<void> {
    const { ctx, pace } = this;
    const { claim, channel } = holding;
    const sent = await this.send(holding, delivery);
    if (sent === null) return;

    const { startedAt, result } = sent;
    const next = nextStep(channel.product, claim.format, delivery, result, ctx.clock.now());
    const failures = next.kind === 'delivered' ? 0 : 1;
    if (next.kind === 'throttled') pace.waitUntil(next.dueAt);
    if (failures === 0) pace.grow();
    else pace.shrink();

    this.unrecordedFailures += failures;
    this.onChange();
    await recordAttempt(ctx, {
      claim,
      deliveryId: delivery.id,
      startedAt,
      extra: delivery.scheduledAt !== null,
      result,
      next,
      notBefore: pace.notBefore,
    });
    this.unrecordedFailures -= failures;
  }
}
