// Has the batches made for the lanes whose waiting events are due.
import { makeBatches, type BatchOrder, type BatchResult } from '../batches';
import { cancelQueuedAsHolder } from '../changes';
import type { Lane } from './lane';
import { needOf } from './need';
import type { Surroundings } from './scheduler';
import { waitingFrom, type Waiting } from './waiting';
import { Worklist } from './worklist';

const LANES_AT_ONCE = 100;
/** A lane that was locked may stay so for long, and is not asked for without a break. */
const TRY_AGAIN_MS = 25;

interface Order extends BatchOrder {
  lane: Lane;
  waiting: Waiting;
}

export class Batcher {
  readonly list = new Worklist<Lane>(LANES_AT_ONCE, (lanes) => this.batchFor(lanes));

  constructor(private readonly around: Surroundings) {}

  /** What waits is taken from the lane meanwhile, so that news can add to it. */
  private begin(lane: Lane, now: number): Order | null {
    const { settings, waiting } = lane;
    const need = lane.isBusy || lane.isClosed ? null : needOf(lane, now);
    if (typeof need !== 'object' || need?.kind !== 'batch' || !settings || !waiting) {
      this.around.consider(lane);
      return null;
    }

    lane.waiting = null;
    if (settings.isStopped) {
      this.around.chore(lane, () => this.cancel(lane, waiting));
      return null;
    }
    lane.isBusy = true;
    const { productId, format, revision, takesTurns } = settings;
    const room = takesTurns ? 1 : lane.room;
    const timing = { from: waiting.from, isLate: waiting.lateAt <= now };
    return { lane, waiting, productId, format, revision, room, ...timing };
  }

  private async cancel(lane: Lane, waiting: Waiting): Promise<void> {
    try {
      await cancelQueuedAsHolder(this.around.ctx, lane);
    } catch (error) {
      lane.addWaiting(waiting);
      throw error;
    }
  }

  private async batchFor(lanes: Lane[]): Promise<void> {
    const { ctx, consider, hear } = this.around;
    const now = ctx.clock.now().getTime();
    const orders = lanes.flatMap((lane) => this.begin(lane, now) ?? []);
    if (orders.length === 0) return;

    const recordedBefore = orders.map(({ lane }) => lane.recorded);
    const made = await makeBatches(ctx, orders).catch((error) => this.around.failed(error));
    hear(made?.news ?? []);

    for (const [index, { lane, waiting }] of orders.entries()) {
      const result: BatchResult = made?.results[index] ?? { kind: 'later' };
      if (result.kind !== 'made') lane.addWaiting(waiting);
      else if (result.left) lane.addWaiting(waitingFrom(result.left.from, result.left.count, now));

      // An attempt that was recorded meanwhile may have ended the hold already.
      lane.isHeld = result.kind === 'held' && lane.recorded === recordedBefore[index];
      if (result.kind === 'outdated') lane.revise();
      // Keys are held behind what an earlier mode has left waiting, which may now be gone.
      if (result.kind === 'made') lane.turns.sweep();
      lane.isBusy = false;
      lane.release();

      if (result.kind !== 'later') {
        consider(lane);
      } else {
        // A read finds out whether the endpoint is gone, or its shard lost.
        lane.revise();
        this.around.considerLater(lane, TRY_AGAIN_MS);
      }
    }
  }
}
