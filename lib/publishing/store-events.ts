import { admit } from './admission';
import { groupBy } from '@/lib/values/group-by';
import { newEventId } from '@/lib/values/ids';
import type { IncomingEvent } from './publish-input';
import type { Refusal } from '@/lib/values/refusal';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { coalesce } from '@/lib/platform/coalesce';
import type { RawSql } from '@/lib/platform/database/database';
import { perContext, type Context } from '@/lib/context';
import { KnownKeys, type Keyed } from './idempotency';
import { intakeKey, lockOrganizations, readIntakes, type Intake } from './read-intakes';
import { isDrop, writeAcceptance, type Acceptance } from './write-acceptance';
import { draftDelivery } from '@/lib/delivery/draft';

/** The checked events of one request. */
export interface Submission {
  productId: string;
  environment: Environment;
  events: readonly IncomingEvent[];
}

/** The id of each event, or why its key is refused. One of an unknown organization is absent. */
export type StoredIds = ReadonlyMap<IncomingEvent, string | Refusal>;

interface Arrival extends Keyed {
  intake: Intake;
  event: IncomingEvent;
}

/** A transaction takes about 2,000 small events or 8 MiB, so that it holds its locks only briefly. */
const MAX_GROUP_WEIGHT = 2000;
const BYTES_PER_WEIGHT = 4096;

function weigh({ events }: Submission): number {
  return events.reduce((sum, event) => sum + Math.ceil(event.data.length / BYTES_PER_WEIGHT), 0);
}

function organizationOf({ productId }: Submission, event: IncomingEvent): OrganizationRef {
  return { productId, externalId: event.organization };
}

function toArrivals(submissions: Submission[], intakes: Map<string, Intake>): Arrival[] {
  return submissions.flatMap((submission) =>
    submission.events.flatMap((event) => {
      const intake = intakes.get(intakeKey(organizationOf(submission, event)));
      if (intake === undefined) return [];
      const { organizationId } = intake;
      const { environment } = submission;
      return { intake, event, organizationId, environment, idempotencyKey: event.idempotencyKey };
    }),
  );
}

/** Adds a new event to the acceptance, with its outcome at each endpoint, and returns its id. */
function accept(ctx: Context, acceptance: Acceptance, arrival: Arrival): string {
  const { now } = acceptance;
  const { intake, organizationId, environment, idempotencyKey } = arrival;
  const { type, data, refs } = arrival.event;
  const id = newEventId(now);
  const at = arrival.event.at ?? now;
  const event = { id, organizationId, environment, type, at, data, refs, idempotencyKey };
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

async function acceptAll(
  ctx: Context,
  tx: RawSql,
  submissions: Submission[],
): Promise<{ acceptance: Acceptance; ids: StoredIds }> {
  const wanted = submissions.flatMap((submission) =>
    submission.events.map((event) => organizationOf(submission, event)),
  );
  const organizations = await lockOrganizations(tx, wanted);
  const now = ctx.clock.now();
  const intakes = await readIntakes(ctx, tx, organizations, now);
  const arrivals = toArrivals(submissions, intakes);
  const knownKeys = await KnownKeys.read(tx, arrivals);

  const acceptance: Acceptance = {
    now,
    intakes: [...intakes.values()],
    events: [],
    outcomes: [],
    deliveries: [],
  };
  const ids = new Map<IncomingEvent, string | Refusal>();
  for (const arrival of arrivals) {
    const { event } = arrival;
    const repeat = knownKeys.answerRepeat(arrival, event);
    if (repeat !== undefined) {
      ids.set(event, repeat);
      continue;
    }
    const id = accept(ctx, acceptance, arrival);
    knownKeys.add(arrival, { id, type: event.type, data: event.data });
    ids.set(event, id);
  }

  await writeAcceptance(ctx, tx, acceptance);
  return { acceptance, ids };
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

async function storeGroup(ctx: Context, submissions: Submission[]): Promise<StoredIds[]> {
  const { acceptance, ids } = await ctx.prepared.$transaction((tx) =>
    acceptAll(ctx, tx, submissions),
  );

  countInMetrics(ctx, acceptance);
  return submissions.map(() => ids);
}

/** Resolves once the events are committed. Concurrent requests share one transaction. */
export const storeEvents = perContext((ctx) =>
  coalesce((submissions: Submission[]) => storeGroup(ctx, submissions), {
    maxWeight: MAX_GROUP_WEIGHT,
    weigh,
  }),
);
