import { performance } from 'node:perf_hooks';

const MIN_WIDTH = 64;
const WIDENING = 32;
const REVIEW_MS = 50;
/** The share of its time that the event loop may be busy for the gate to widen. */
const SPARE_BELOW = 0.6;

/**
 * Lets as many requests through at once as keep this process busy, their owners taking turns.
 * More would only open more connections, and a TLS handshake costs as much as dozens of requests.
 * When receivers are slow, the process has time to spare, and the gate widens.
 */
export class Gate {
  waiting = 0;

  private width = MIN_WIDTH;
  private inside = 0;
  /** In the order of their turns. */
  private readonly queues = new Map<object, (() => void)[]>();
  private isReviewPlanned = false;

  /** Follow it with `leave`. */
  async enter(owner: object, { mayJumpQueue }: { mayJumpQueue: boolean }): Promise<void> {
    if (mayJumpQueue || this.inside < this.width) {
      this.inside += 1;
      return;
    }
    this.planReview();
    const queue = this.queues.get(owner) ?? [];
    this.queues.set(owner, queue);
    this.waiting += 1;
    await new Promise<void>((resolve) => queue.push(resolve));
  }

  leave(): void {
    this.inside -= 1;
    this.letIn();
    this.width = Math.min(this.width, this.inside + MIN_WIDTH);
  }

  private letIn(): void {
    for (const [owner, queue] of this.queues) {
      if (this.inside >= this.width) return;
      this.inside += 1;
      this.waiting -= 1;
      queue.shift()?.();
      this.queues.delete(owner);
      if (queue.length > 0) this.queues.set(owner, queue);
    }
  }

  private planReview(): void {
    if (this.isReviewPlanned) return;
    this.isReviewPlanned = true;
    const before = performance.eventLoopUtilization();

    setTimeout(() => {
      this.isReviewPlanned = false;
      if (performance.eventLoopUtilization(before).utilization < SPARE_BELOW) {
        this.width = Math.max(this.width, this.inside + WIDENING);
        this.letIn();
      }
      if (this.waiting > 0) this.planReview();
    }, REVIEW_MS);
  }
}
