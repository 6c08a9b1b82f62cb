import { performance } from 'node:perf_hooks';

const MIN_WIDTH = 24;
/** Places beyond the width, for owners that get answers and have no request inside. */
const RESERVE = 16;
const REVIEW_MS = 10;
/** Each new place costs a handshake, so this bounds the share of the processor that they take. */
const STEP = 2;
/** Shares of its time that the event loop is busy. */
const WIDEN_BELOW = 0.75;
const NARROW_ABOVE = 0.95;

export class GateOwner {
  /** Whether its last request was answered. */
  getsAnswers = false;
  inside = 0;
  readonly waiting: (() => void)[] = [];
}

/**
 * Lets as many requests through at once as keep this process busy. More would only wait for the
 * processor, each on a connection of its own, and a TLS handshake costs as much as ten requests.
 * When receivers are slow the process has time to spare, and the gate widens.
 *
 * Owners take turns. The reserve keeps requests that hang from holding up those that do not.
 */
export class Gate {
  private width = MIN_WIDTH;
  private inside = 0;
  /** The owners that have requests waiting, in the order of their turns. */
  private readonly line = new Set<GateOwner>();
  private readonly reserveLine = new Set<GateOwner>();
  private isReviewPlanned = false;

  /** Follow it with `leave`. */
  enter(owner: GateOwner): Promise<void> {
    return new Promise((resolve) => {
      owner.waiting.push(resolve);
      this.lineUp(owner);
      this.letIn();
    });
  }

  leave(owner: GateOwner): void {
    this.inside -= 1;
    owner.inside -= 1;
    this.lineUp(owner);
    this.letIn();
  }

  private lineUp(owner: GateOwner): void {
    if (owner.waiting.length === 0) return;
    this.line.add(owner);
    if (owner.getsAnswers && owner.inside === 0) this.reserveLine.add(owner);
  }

  private letIn(): void {
    this.letInFrom(this.line, this.width);
    this.letInFrom(this.reserveLine, this.width + RESERVE);
    if (this.line.size > 0) this.planReview();
  }

  private letInFrom(owners: Set<GateOwner>, places: number): void {
    for (const owner of owners) {
      if (this.inside >= places) return;
      this.line.delete(owner);
      this.reserveLine.delete(owner);
      this.inside += 1;
      owner.inside += 1;
      owner.waiting.shift()?.();
      this.lineUp(owner);
    }
  }

  private planReview(): void {
    if (this.isReviewPlanned) return;
    this.isReviewPlanned = true;
    const before = performance.eventLoopUtilization();

    setTimeout(() => {
      this.isReviewPlanned = false;
      const { utilization } = performance.eventLoopUtilization(before);
      if (utilization < WIDEN_BELOW) this.width += STEP;
      // Requests that hang stay inside, and narrowing past them would use up the reserve.
      if (utilization > NARROW_ABOVE && this.inside <= this.width) {
        this.width = Math.max(MIN_WIDTH, this.width - STEP);
      }
      this.letIn();
    }, REVIEW_MS);
  }
}
