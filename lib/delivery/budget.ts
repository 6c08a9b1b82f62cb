import { Gate } from './gate';

const MAX_REQUESTS = 4096;
const MAX_BODY_BYTES = 48 * 1024 * 1024;
const MAX_BODY_BYTES_PER_LANE = 8 * 1024 * 1024;

/** What the lanes of one worker may have under way, in even shares. */
export class Budget {
  lanes = 0;
  /** Those that have a request under way or at the gate. */
  busyLanes = 0;
  readonly gate = new Gate();

  get requestsPerLane(): number {
    return Math.floor(MAX_REQUESTS / Math.max(1, this.busyLanes));
  }

  get bytesPerLane(): number {
    return Math.min(MAX_BODY_BYTES_PER_LANE, Math.floor(MAX_BODY_BYTES / Math.max(1, this.lanes)));
  }
}
