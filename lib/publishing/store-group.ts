// One transaction for the publishes that came together. It takes two round trips: one that locks
// and reads, and one that writes and commits.
import { groupBy } from '@/lib/values/group-by';
import { newEventId } from '@/lib/values/ids';
import type { Refusal } from '@/lib/values/refusal';
import { floorTo, HOUR } from '@/lib/values/time';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import type { RawSql } from '@/lib/platform/database/database';
import { isLockTimeout, type PreparedTransaction } from '@/lib/platform/database/prepared-database';
import type { WaitLimit } from '@/lib/platform/wait-limit';
import { draftDelivery } from '@/lib/delivery';
import type { Context } from '@/lib/context';
import { admit } from './admission';
import { KnownKeys, type Keyed } from './idempotency';
import type { IncomingEvent } from './publish-input';
import {
  intakeKey,
  lockCountingEndpoints,
  lockIntakes,
  type Intake,
  type Locking,
} from './read-intakes';
import { commitAcceptance, isDrop, type Acceptance } from './write-acceptance';
import { TakenIds } from './external-ids';

/** The checked events of one request. They are stored together, or not at all. */
export interface Submission {
  productId: string;
  environment: Environment;
  events: readonly IncomingEvent[];
  /** The id of a key that must still exist. */
  unconfirmedKeyId?: string;
  waitLimit?: WaitLimit;
  /** Set if the request is traced. */
  traceParent?: string;
}

/** The id of each event, or why its key is refused. One of an unknown organization is absent. */
export type StoredIds = ReadonlyMap<IncomingEvent, string | Refusal>;

export type StoreResult =
  | { kind: 'stored'; ids: StoredIds }
  | { kind: 'revoked' }
  /** Nothing of it was stored. `heldKeys` names the organizations in its way, as far as is known. */
  | { kind: 'later'; heldKeys: string[] };

const LATER: StoreResult = { kind: 'later', heldKeys: [] };

interface Arrival extends Keyed {
  intake: Intake;
  event: IncomingEvent;
  traceParent?: string;
}

function organizationOf({ productId }: Submission, event: IncomingEvent): OrganizationRef {
  return { productId, externalId: event.organization };
}

export function intakeKeysOf(submission: Submission): string[] {
  return submission.events.map((event) => intakeKey(organizationOf(submission, event)));
}

async function findRevokedKeys(tx: RawSql, submissions: Submission[]): Promise<Set<unknown>> {
  const ids = new Set(submissions.flatMap((submission) => submission.unconfirmedKeyId ?? []));
  if (ids.size === 0) return ids;
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM api_keys WHERE id = ANY(${[...ids]}::uuid[])`;
  for (const { id } of rows) ids.delete(id);
  return ids;
}

/** Adds a new event to the acceptance, with its outcome at each endpoint, and returns its id. */
function accept(ctx: Context, acceptance: Acceptance, arrival: Arrival): string {
  const { now } = acceptance;
  const { intake, organizationId, environment, idempotencyKey } = arrival;
  const { type, data, refs, channels, orderingKey, externalId } = arrival.event;
  const id = newEventId(now);
  const at = arrival.event.at ?? now;
  const event = {
    id,
    organizationId,
    environment,
    type,
    at,
    data,
    refs,
    channels,
    orderingKey,
    idempotencyKey,
    externalId,
    traceParent: arrival.traceParent,
  };
  acceptance.events.push(event);

  for (const [route, verdict] of admit(event, intake.routes, intake.quota, now)) {
    acceptance.outcomes.push({
      eventId: id,
      endpointId: route.id,
      organizationId,
      type,
      ...verdict,
    });
    if (verdict.decision === 'queued') {
      const message = { kind: 'event', event, livemode: environment === 'live' } as const;
      acceptance.deliveries.push(draftDelivery(ctx, intake.product, route, message, now));
    }
  }
  return id;
}

function acceptSubmission(
  ctx: Context,
  acceptance: Acceptance,
  submission: Submission,
  {
    byKey,
    knownKeys,
    takenIds,
  }: { byKey: Map<string, Intake>; knownKeys: KnownKeys; takenIds: TakenIds },
): StoredIds {
  const { environment, traceParent } = submission;
  const ids = new Map<IncomingEvent, string | Refusal>();
  for (const event of submission.events) {
    const intake = byKey.get(intakeKey(organizationOf(submission, event)));
    if (intake === undefined) continue;

    const { organizationId } = intake;
    const { idempotencyKey } = event;
    const arrival = { intake, event, traceParent, organizationId, environment, idempotencyKey };
    let answer =
      knownKeys.answerRepeat(arrival, event) ?? takenIds.claim(arrival, event.externalId);
    if (answer === undefined) {
      answer = accept(ctx, acceptance, arrival);
      knownKeys.add(arrival, { ...event, id: answer });
    }
    ids.set(event, answer);
  }
  return ids;
}

function countInMetrics(ctx: Context, { intakes, events, outcomes }: Acceptance): void {
  const eventsByOrganization = groupBy(events, (event) => event.organizationId);
  for (const { organizationId, product } of intakes) {
    const count = eventsByOrganization.get(organizationId)?.length ?? 0;
    ctx.metrics.accepted.inc({ product: product.id }, count);
  }
  for (const [reason, drops] of groupBy(outcomes.filter(isDrop), (drop) => drop.decision)) {
    ctx.metrics.dropped.inc({ reason }, drops.length);
  }
}

async function acceptAll(
  ctx: Context,
  tx: PreparedTransaction,
  submissions: Submission[],
  locking: Locking,
): Promise<StoreResult[]> {
  const wanted = submissions.flatMap(({ productId, environment, events }) =>
    events.map(({ organization: externalId, idempotencyKey, externalId: ownId }) => {
      return { productId, externalId, environment, idempotencyKey, ownId };
    }),
  );
  const hour = floorTo(ctx.clock.now(), HOUR);
  const [{ byKey, heldKeys }, knownKeys, takenIds, revokedKeyIds] = await Promise.all([
    lockIntakes(ctx, tx, wanted, { hour, locking }),
    KnownKeys.read(tx, wanted),
    TakenIds.read(tx, wanted),
    findRevokedKeys(tx, submissions),
  ]);
  const intakes = [...new Set(byKey.values())];
  for (const key of await lockCountingEndpoints(tx, intakes, wanted.length)) heldKeys.add(key);

  // The time is taken under the locks, so that an organization's ids rise with its commits.
  const now = ctx.clock.now();
  if (floorTo(now, HOUR).getTime() !== hour.getTime()) return submissions.map(() => LATER);

  const acceptance: Acceptance = {
    now,
    intakes: intakes.filter(({ keys }) => !keys.some((key) => heldKeys.has(key))),
    events: [],
    outcomes: [],
    deliveries: [],
  };
  const results = submissions.map((submission): StoreResult => {
    if (revokedKeyIds.has(submission.unconfirmedKeyId)) return { kind: 'revoked' };
    const held =
      heldKeys.size > 0 ? intakeKeysOf(submission).filter((key) => heldKeys.has(key)) : [];
    if (held.length > 0 || submission.waitLimit?.isOver) return { kind: 'later', heldKeys: held };
    return {
      kind: 'stored',
      ids: acceptSubmission(ctx, acceptance, submission, { byKey, knownKeys, takenIds }),
    };
  });

  await commitAcceptance(ctx, tx, acceptance);
  countInMetrics(ctx, acceptance);
  return results;
}

/** Gives a result for each submission. One that nobody awaits any more is left out. */
export async function storeGroup(
  ctx: Context,
  submissions: Submission[],
  locking: Locking,
): Promise<StoreResult[]> {
  const awaited = submissions.filter(({ waitLimit }) => !waitLimit?.isOver);
  let results: StoreResult[] = [];
  try {
    if (awaited.length > 0) {
      results = await ctx.prepared.$transaction((tx) => acceptAll(ctx, tx, awaited, locking));
    }
  } catch (error) {
    if (!isLockTimeout(error)) throw error;
  }
  const resultOf = new Map(awaited.map((submission, index) => [submission, results[index]]));
  return submissions.map((submission) => resultOf.get(submission) ?? LATER);
}
