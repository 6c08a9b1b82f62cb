// Gives the next deliveries of ordered endpoints their turns, for all lanes in one statement.
import { placeAt } from '../lines';
import { sortSome } from '../ordering';
import { releaseTurns } from '../store/turns';
import type { Lane } from './lane';
import type { Surroundings } from './scheduler';
import { Worklist } from './worklist';

const LANES_AT_ONCE = 100;
const TRY_AGAIN_MS = 25;
const THE_BEGINNING = new Date(0);

export class Releaser {
  readonly list = new Worklist<Lane>(LANES_AT_ONCE, (lanes) => this.releaseFor(lanes));

  constructor(private readonly around: Surroundings) {}

  /** For a lane whose queue was made under other settings. It is asked again until that is done. */
  sort(lane: Lane): void {
    const { ctx, chore } = this.around;
    chore(lane, async () => {
      if (await sortSome(ctx, lane)) return;
      lane.revise();
      lane.rewind('new', placeAt(THE_BEGINNING));
      lane.rewind('recovered', placeAt(THE_BEGINNING));
      if (lane.waiting !== null) lane.waiting.from = THE_BEGINNING;
    });
  }

  private async releaseFor(lanes: Lane[]): Promise<void> {
    const { ctx, consider, considerLater, failed } = this.around;
    const due = lanes.filter((lane) => !lane.isClosed && lane.turns.isDue);
    if (due.length === 0) return;

    const now = ctx.clock.now();
    const requests = due.map((lane) => ({ lane, ...lane.turns.takeWanted() }));
    const rows = await releaseTurns(ctx.prepared, requests, now).catch(failed);
    const answers = new Map(rows?.map((answer) => [answer.id, answer]));

    for (const lane of due) {
      const answer = answers.get(lane.id);
      if (answer !== undefined) lane.turns.sweptTo(answer.sweepFrom);
      // Without an answer it may have been committed all the same, or a read finds the shard lost.
      for (const line of answer?.lines ?? (['new', 'recovered'] as const)) {
        lane.rewind(line, placeAt(now));
      }
      if (answer?.hasMissed === false) {
        consider(lane);
      } else {
        lane.turns.sweep();
        considerLater(lane, TRY_AGAIN_MS);
      }
    }
  }
}
