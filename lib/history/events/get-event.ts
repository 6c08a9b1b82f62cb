import type { AttemptView, EventView, ReplayView } from '../history';
import { authorizeKey, can, organizationScopeById, scopeOf, type Actor } from '@/lib/access';
import { isEventId } from '@/lib/values/ids';
import { notFound } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { findMismatch } from '@/lib/filters';
import { readAttempts } from '../deliveries/read-deliveries';
import { readEvents } from './read-events';
import { readReplays } from './read-replays';

export interface EventDetail extends EventView {
  replays: ReplayView[];
  /** The attempts of the event's deliveries, by delivery id. */
  attempts: Record<string, AttemptView[]>;
  /** The ids of the endpoints whose present filter or channels would hold it back. */
  filteredNow: string[];
  /** Whether the actor's role allows Resend and Retry now. */
  mayResend: boolean;
  mayManage: boolean;
}

async function reachEvent(ctx: Context, actor: Actor, id: string): Promise<number> {
  if (!isEventId(id)) throw notFound('event');
  const event = await ctx.db.event.findFirst({
    where: { id, environment: scopeOf(actor).environment ?? undefined },
    select: { organizationId: true },
  });
  if (event === null) throw notFound('event');

  const where = { AND: [{ id: event.organizationId }, organizationScopeById(actor)] };
  if ((await ctx.db.organization.count({ where })) === 0) throw notFound('event');
  return event.organizationId;
}

export async function getEvent(ctx: Context, actor: Actor, id: string): Promise<EventDetail> {
  authorizeKey(actor, 'read');
  const organizationId = await reachEvent(ctx, actor, id);
  const [event] = await readEvents(ctx.db, [id], actor);
  if (event === undefined) throw notFound('event');

  const attempts: EventDetail['attempts'] = {};
  const replays = await readReplays(ctx.db, id);
  const deliveries = [
    ...event.outcomes.map(({ delivery }) => delivery),
    ...replays.flatMap(({ delivery, earlier }) => [delivery, earlier]),
  ];
  for (const delivery of deliveries) {
    if (delivery !== null) attempts[delivery.id] ??= await readAttempts(ctx.db, delivery.id);
  }
  const endpoints = await ctx.db.endpoint.findMany({
    where: { id: { in: event.outcomes.map(({ endpointId }) => endpointId) } },
    select: { id: true, eventTypes: true, channels: true, filter: true },
  });
  const filtering = endpoints.filter((each) => findMismatch(each, event)?.decision === 'filtered');
  return {
    ...event,
    replays,
    attempts,
    filteredNow: filtering.map((endpoint) => endpoint.id),
    mayResend: can(actor, 'resend', organizationId),
    mayManage: can(actor, 'manage_endpoints', organizationId),
  };
}
