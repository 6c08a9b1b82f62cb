// Tells a failure of our own network from failures of the customers' receivers. Without it, an
// hour without a route would use up every delivery's attempts and pause every endpoint.
import type { FailureCause } from '@/lib/destinations';
import type { Lane, LaneAttempt } from './lane';

/** This many origins do not all break at the same moment by chance. */
const SILENT_ORIGINS = 20;
/** Many endpoints can share a few origins, and their attempts must not pile up here. */
const MAX_SUSPECT_ATTEMPTS = 10_000;

/** The others, such as a bad certificate, show that something did get through. */
const silentCauses: ReadonlySet<FailureCause | null> = new Set<FailureCause>([
  'timeout',
  'name_not_found',
  'name_lookup_failed',
  'connection_refused',
  'connection_reset',
  'unreachable',
]);

export class NetworkWatch {
  /** Set from when the network is taken to be down until any endpoint answers. */
  downSince: Date | null = null;
  /** Set from when our proxy fails until it has carried or tried a request again. */
  proxyFault: { since: Date; reason: string } | null = null;
  private answeredAt = -Infinity;
  /** When the network last came back. An attempt that began before then never had its chance. */
  private backAt = -Infinity;
  /** The unanswered attempts, since the last answer, of endpoints that were healthy before them. */
  private readonly suspects = new Map<Lane, LaneAttempt[]>();
  private suspectCount = 0;
  private readonly origins = new Set<string>();

  constructor(private readonly takeBack: (lane: Lane, attempts: LaneAttempt[]) => void) {}

  /** Whether the attempt failed by a fault of ours. `began` is from `performance.now()`. */
  isOurFault(lane: Lane, origin: string, attempt: LaneAttempt, began: number): boolean {
    const { status, cause } = attempt.result;
    if (status !== null || cause === 'unreachable') this.proxyFault = null;
    // Many endpoints can share one token URL, so its silence is no sign that our network is down.
    if (cause === 'token_unreachable') return this.downSince !== null || began < this.backAt;

    if (status !== null) {
      this.answeredAt = performance.now();
      if (this.downSince !== null) this.backAt = this.answeredAt;
      this.downSince = null;
      if (this.suspects.size > 0) this.forgetSuspects();
      return false;
    }
    if (!silentCauses.has(cause)) return false;
    if (this.downSince !== null || began < this.backAt) return true;

    const earlier = this.suspects.get(lane) ?? (lane.isHealthy ? [] : null);
    if (earlier === null) return false;
    // If another endpoint has answered since this attempt began, the network was there for it.
    if (began >= this.answeredAt) this.origins.add(origin);

    if (this.origins.size < SILENT_ORIGINS) {
      this.suspects.set(lane, earlier);
      this.suspectCount += 1;
      if (this.suspectCount <= MAX_SUSPECT_ATTEMPTS) earlier.push(attempt);
      return false;
    }

    this.downSince = attempt.startedAt;
    for (const [suspect, attempts] of this.suspects) this.takeBack(suspect, attempts);
    this.forgetSuspects();
    return true;
  }

  private forgetSuspects(): void {
    this.suspects.clear();
    this.suspectCount = 0;
    this.origins.clear();
  }
}
