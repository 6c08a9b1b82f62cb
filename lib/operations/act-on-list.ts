// The dashboard's way to the four actions: from the events list, as it is filtered.
import { can, scopeOf, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { listEventsQuery } from '@/lib/history';
import type { Row } from '@/lib/platform/database/database';
import { parseInput, timeInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { addMs } from '@/lib/values/time';
import { prefixOf } from '@/lib/values/type-choice';
import type { Started } from './operation';
import { recoverEndpoint } from './recover/recover-endpoint';
import { replayEndpoint, type ReplayStarted } from './replay/replay-endpoint';
import { eraseEvents } from './withdraw/erase-events';
import { withdrawEvents, type Withdrawn } from './withdraw/withdraw-events';

export interface ListAction {
  kind: Row.OperationKind;
  /** The filters in the list's URL. */
  query: Record<string, string>;
  /** Where Recover and Replay send to. */
  endpointId?: string;
  /** Only for Erase. */
  contains?: string;
  /** From the preview that was confirmed, so that no later event is taken. Without it, a preview. */
  countedUntil?: string;
}

export type ListAnswer = Started & Partial<ReplayStarted & Withdrawn> & { countedUntil: string };

/** Those that the actor's role allows somewhere. The services decide about each case. */
export function offeredKinds(actor: Actor): Row.OperationKind[] {
  const places = scopeOf(actor).organizationIds ?? [null];
  const maySend = places.some((id) => can(actor, 'manage_endpoints', id));
  return [
    ...(maySend ? (['recover', 'replay'] as const) : []),
    ...(can(actor, 'withdraw_events') ? (['withdraw', 'erase'] as const) : []),
  ];
}

/** A filter that a selection cannot express is refused, as dropping it would select more. */
function toSelection(query: unknown, until: Date | undefined): object {
  const filter = parseInput(listEventsQuery.omit({ cursor: true, limit: true }), query);
  const { product, organization, type, reference, endpoint, outcome, from, to, ...rest } = filter;
  const isPattern = type !== undefined && prefixOf(type) !== null;
  if (isPattern || Object.values(rest).some((value) => value !== undefined)) {
    throw new Refusal(
      'invalid_request',
      'This action does not work with one of the filters of the list.',
      {
        reason: 'selection_unfit_filter',
      },
    );
  }

  const end = until !== undefined && (to === undefined || until < to) ? until : to;
  return {
    ...{ product, organization, reference, endpoint, outcome },
    types: type === undefined ? undefined : [type],
    from: from?.toISOString(),
    to: end?.toISOString(),
  };
}

export async function actOnList(
  ctx: Context,
  actor: Actor,
  { kind, query, endpointId = '', contains, countedUntil }: ListAction,
): Promise<ListAnswer> {
  const confirmed = parseInput(timeInput.optional(), countedUntil);
  const until = confirmed ?? addMs(ctx.clock.now(), 1);
  const input = { ...toSelection(query, confirmed), dry_run: confirmed === undefined };

  const actions = {
    recover: () => recoverEndpoint(ctx, actor, endpointId, input),
    replay: () => replayEndpoint(ctx, actor, endpointId, input),
    withdraw: () => withdrawEvents(ctx, actor, input),
    erase: () => eraseEvents(ctx, actor, { ...input, contains }),
  };
  return { ...(await actions[kind]()), countedUntil: until.toISOString() };
}
