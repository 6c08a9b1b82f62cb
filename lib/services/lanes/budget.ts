const MAX_REQUESTS = 1024;
const MAX_BODY_BYTES = 48 * 1024 * 1024;
const MAX_BODY_BYTES_PER_LANE = 8 * 1024 * 1024;

/**
 * What all the lanes of one worker have under way. A lane may always have one request, whatever the
 * others hold, so receivers that hang cannot starve one that answers.
 */
export class Budget {
  lanes = 0;
  requests = 0;

  get freeRequests(): number {
    return Math.max(0, MAX_REQUESTS - this.requests);
  }

  get bytesPerLane(): number {
    return Math.min(MAX_BODY_BYTES_PER_LANE, Math.floor(MAX_BODY_BYTES / Math.max(1, this.lanes)));
  }
}
