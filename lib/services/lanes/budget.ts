import { Gate } from '@/lib/infra/gate';

const MAX_REQUESTS = 2048;
/** With this many requests at the gate, more lanes would only make each wait longer. */
const SATURATED_AT = 512;
const MAX_BODY_BYTES = 48 * 1024 * 1024;
const MAX_BODY_BYTES_PER_LANE = 8 * 1024 * 1024;

/**
 * What all the lanes of one worker have under way. A lane may always have one request, whatever the
 * others hold, so receivers that hang cannot starve one that answers.
 */
export class Budget {
  lanes = 0;
  /** Those that wait at the gate too. */
  requests = 0;
  readonly gate = new Gate();

  get isSaturated(): boolean {
    return this.gate.waiting >= SATURATED_AT;
  }

  get freeRequests(): number {
    return Math.max(0, MAX_REQUESTS - this.requests);
  }

  get bytesPerLane(): number {
    return Math.min(MAX_BODY_BYTES_PER_LANE, Math.floor(MAX_BODY_BYTES / Math.max(1, this.lanes)));
  }
}
