// Makes the attempts: from a lane's ready deliveries to results that wait to be recorded.
import { isProxyError, type AttemptResult, type Outgoing } from '@/lib/destinations';
import { SECOND } from '@/lib/values/time';
import { nextStep } from '../retry';
import type { DeliveryInHand, Lane, LaneAttempt } from './lane';
import type { OpenSettings } from './open-settings';
import { NetworkWatch } from './network-watch';
import type { Recorder } from './recorder';
import type { Surroundings } from './scheduler';
import { watchForStall } from './stall-guard';

/** How often each endpoint is tried while our own network or proxy is down. */
const PROBE_MS = 5 * SECOND;

interface Started {
  delivery: DeliveryInHand;
  startedAt: Date;
  /** From `performance.now()`. */
  began: number;
  hasStalled: () => boolean;
}

export class Dispatcher {
  /** How many attempts it has started. */
  count = 0;
  readonly network = new NetworkWatch((lane, attempts) => {
    lane.isHealthy = true;
    lane.toTakeBack.push(...attempts);
    this.recorder.note(lane);
  });

  constructor(
    private readonly around: Surroundings,
    private readonly recorder: Recorder,
  ) {}

  /** Asks for one connection. Which delivery goes on it is decided when it is there. */
  async send(lane: Lane, settings: OpenSettings): Promise<void> {
    const { limiter, consider } = this.around;
    const request: { isWaiting: boolean; started: Started | null } = {
      isWaiting: true,
      started: null,
    };

    const start = (): Outgoing | null => {
      request.isWaiting = false;
      lane.isStarting = false;
      const started = lane.settings === settings ? this.takeReady(lane) : null;
      if (started === null) return null;
      request.started = started;
      queueMicrotask(() => consider(lane));

      const { delivery, startedAt } = started;
      const body = Buffer.from(delivery.body);
      delivery.body = '';
      return { id: delivery.eventId ?? delivery.id, type: delivery.type, body, now: startedAt };
    };

    lane.isStarting = true;
    lane.requests += 1;
    let result: AttemptResult | null = null;
    try {
      const hint = { answers: lane.standing === 'answers' };
      result = (await settings.endpoint?.send(start, hint)) ?? null;
    } catch (error) {
      if (isProxyError(error)) this.waitForProxy(lane, error);
      else this.around.laneFailed(lane, error);
    }
    lane.requests -= 1;
    if (request.isWaiting) lane.isStarting = false;

    const { started } = request;
    if (started !== null) {
      limiter.add(lane, -1, -started.delivery.bytes);
      // No answer, while we were not listening, is no fault of the endpoint.
      if (result === null || (result.status === null && started.hasStalled())) {
        lane.putBack(started.delivery);
      } else {
        this.finish(lane, settings, started, result);
      }
    }
    consider(lane);
  }

  /** Every lane meets this fault at each try, so it is told once and not logged for each. */
  private waitForProxy(lane: Lane, error: Error): void {
    const now = this.around.ctx.clock.now();
    this.network.proxyFault ??= { since: now, reason: error.message };
    lane.putBackReady();
    lane.faultEndsAt = now.getTime() + PROBE_MS;
  }

  private takeReady(lane: Lane): Started | null {
    const { clock, metrics } = this.around.ctx;
    // It is taken before the check, so a freeze between the two cannot date an attempt after it.
    const startedAt = clock.now();
    // Another worker may have been given the shard meanwhile, or an event may have been withdrawn.
    if (lane.ready[0]?.isStale()) lane.putBackReady();
    const delivery = lane.ready.shift();
    if (delivery === undefined) return null;

    this.count += 1;
    lane.pace.started(startedAt.getTime());
    const waitedMs = Math.max(0, startedAt.getTime() - delivery.dueAt.getTime());
    metrics.queueSeconds.observe(waitedMs / SECOND);
    return { delivery, startedAt, began: performance.now(), hasStalled: watchForStall() };
  }

  private finish(
    lane: Lane,
    settings: OpenSettings,
    started: Started,
    result: AttemptResult,
  ): void {
    const { delivery, startedAt, began } = started;
    const endedAt = this.around.ctx.clock.now();
    const sinceSuccessMs = endedAt.getTime() - lane.succeededAt;
    const attempt: LaneAttempt = {
      delivery,
      deliveryId: delivery.id,
      number: delivery.attemptCount + 1,
      epoch: settings.epoch,
      revision: settings.revision,
      startedAt,
      extra: delivery.scheduledAt !== null,
      result,
      next: nextStep(settings.product, delivery, result, { endedAt, sinceSuccessMs }),
    };

    const isOurFault = this.network.isOurFault(lane, settings.urlOrigin, attempt, began);
    const wasHealthy = lane.isHealthy;
    // What an earlier URL answers says nothing of the present one.
    if (settings.epoch === lane.settings?.epoch) learnFrom(attempt, lane, endedAt);
    if (attempt.next.kind !== 'delivered') lane.putBackReady();

    if (isOurFault) {
      // If the network fails again before this endpoint has answered, its silence counts again.
      lane.isHealthy = wasHealthy;
      lane.putBack(delivery);
      lane.faultEndsAt = endedAt.getTime() + PROBE_MS;
      return;
    }
    if (attempt.next.kind !== 'delivered') lane.unrecordedFailures += 1;
    lane.ended.push(attempt);
    this.recorder.note(lane);
  }
}

function learnFrom({ result, next }: LaneAttempt, lane: Lane, endedAt: Date): void {
  lane.standing = result.status === null ? 'silent' : 'answers';
  lane.isHealthy = next.kind === 'delivered' || next.kind === 'throttled';

  if (next.kind === 'delivered') {
    lane.succeededAt = endedAt.getTime();
    lane.pace.succeeded();
  } else if (next.endpointWaitsUntil !== null) {
    lane.pace.backOff(next.endpointWaitsUntil.getTime());
  } else {
    lane.pace.failed();
  }
}
