// Concurrent publishes share a transaction, and none may be held up by another's organization. So
// a group passes over an organization that is locked, and whoever needs it tries again in a group
// that waits. Large requests have groups of their own, so that small ones never queue behind them.
import { setTimeout as sleep } from 'node:timers/promises';
import { unknownKey } from '@/lib/values/refusal';
import { SECOND } from '@/lib/values/time';
import { coalesce } from '@/lib/platform/coalesce';
import { tooBusy } from '@/lib/platform/wait-limit';
import { perContext, type Context } from '@/lib/context';
import type { Locking } from './read-intakes';
import {
  intakeKeysOf,
  storeGroup,
  type StoredIds,
  type StoreResult,
  type Submission,
} from './store-group';

/** An event weighs 1 for each 4 KiB or part of it. */
const BYTES_PER_WEIGHT = 4096;
const MAX_SMALL_WEIGHT = 100;
/** These keep a transaction, and so its locks, to some tens or hundreds of milliseconds. */
const MAX_GROUP_WEIGHT = { small: 500, large: 2000 };

/** Once an organization has been held this long, nobody waits in line for it, which costs others. */
const POLL_AFTER_MS = 1.5 * SECOND;
const POLL_MS = 100;
/** From then on its publishes are refused at their first try, so that they do not pile up. */
const REFUSE_AFTER_MS = 6 * SECOND;
/** An organization that nobody has found held for this long may have been free in between. */
const FORGET_AFTER_MS = 2 * SECOND;
const RETRY_MS = 5;

function weigh({ events }: Submission): number {
  return events.reduce((sum, event) => sum + Math.ceil(event.data.length / BYTES_PER_WEIGHT), 0);
}

/** Since when each organization has been found locked, without a publish getting through. */
class Holds {
  private readonly byKey = new Map<string, { since: number; lastSeen: number }>();

  note(submission: Submission, result: StoreResult): void {
    const now = performance.now();
    if (result.kind === 'later') {
      for (const key of result.heldKeys) {
        this.byKey.set(key, { since: now - this.lengthOf(key), lastSeen: now });
      }
    } else if (result.kind === 'stored' && this.byKey.size > 0) {
      for (const key of intakeKeysOf(submission)) this.byKey.delete(key);
    }
  }

  /** In milliseconds, of the submission's organizations. */
  longest(submission: Submission): number {
    if (this.byKey.size === 0) return 0;
    return Math.max(...intakeKeysOf(submission).map((key) => this.lengthOf(key)));
  }

  private lengthOf(key: string): number {
    const hold = this.byKey.get(key);
    if (hold === undefined) return 0;
    const now = performance.now();
    if (now - hold.lastSeen <= FORGET_AFTER_MS) return now - hold.since;
    this.byKey.delete(key);
    return 0;
  }
}

type Groups = Record<Locking, (submission: Submission) => Promise<StoreResult>>;

function createGroups(ctx: Context, maxWeight: number): Groups {
  const options = { maxWeight, weigh };
  return {
    skip: coalesce((group: Submission[]) => storeGroup(ctx, group, 'skip'), options),
    wait: coalesce((group: Submission[]) => storeGroup(ctx, group, 'wait'), options),
  };
}

const storeOf = perContext((ctx) => ({
  small: createGroups(ctx, MAX_GROUP_WEIGHT.small),
  large: createGroups(ctx, MAX_GROUP_WEIGHT.large),
  holds: new Holds(),
}));

/** Resolves once the events are committed. It stores none if it rejects with a Refusal. */
export async function storeEvents(ctx: Context, submission: Submission): Promise<StoredIds> {
  const { small, large, holds } = storeOf(ctx);
  const isSmall = weigh(submission) <= MAX_SMALL_WEIGHT;
  // One that needs many organizations would seldom find them all free at once.
  let locking: Locking = isSmall || holds.longest(submission) > POLL_AFTER_MS ? 'skip' : 'wait';

  for (;;) {
    const result = await (isSmall ? small : large)[locking](submission);
    holds.note(submission, result);
    if (result.kind === 'stored') return result.ids;
    if (result.kind === 'revoked') throw unknownKey();

    const heldMs = holds.longest(submission);
    if (heldMs > REFUSE_AFTER_MS || submission.waitLimit?.isOver) throw tooBusy();
    if (heldMs > POLL_AFTER_MS) {
      locking = 'skip';
      await sleep(POLL_MS);
    } else if (locking === 'wait') {
      // Only passing over tells which organization it was, and frees those who waited beside it.
      locking = 'skip';
      await sleep(RETRY_MS);
    } else {
      locking = 'wait';
    }
  }
}

/** The same, in a span if traces are on. Its events keep that span, for their attempts to follow. */
export async function storeAndTrace(
  ctx: Context,
  submission: Submission,
  headers: object | undefined,
): Promise<StoredIds> {
  if (ctx.tracing === null) return storeEvents(ctx, submission);

  const { productId, environment, events } = submission;
  const tracing = await ctx.tracing;
  return tracing.publish({ headers, productId, environment, count: events.length }, (traceParent) =>
    storeEvents(ctx, { ...submission, traceParent }),
  );
}
