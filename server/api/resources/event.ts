import { z } from 'zod';
import type { SearchedPage, EventDetail, EventView } from '@/lib/history';
import { outcomes } from '@/lib/delivery';
import { deliveryStatuses, environments } from '@/lib/values/vocabulary';
import { RawJson } from '../../http/write-json';
import { listOf, toList, time, toTime } from './common';
import { toWaitsFor, waitsFor } from './delivery';
import { filterReasonResource, toFilterReason } from './filter';

const mark = z
  .object({
    at: time,
    by: z
      .string()
      .nullable()
      .describe("An operator's address or a key's name. Null for a key of one organization."),
  })
  .meta({ id: 'Mark' });

const outcome = z.object({
  endpoint_id: z.string(),
  outcome: z.enum(outcomes),
  delivery_id: z.string().nullable().describe('The delivery that carries or counts the event.'),
  waits_for: waitsFor,
  since: time
    .nullable()
    .describe(
      'When the cause of this outcome began, such as a pause or the hourly limit being reached.',
    ),
  plan: z
    .string()
    .nullable()
    .describe('For the outcome over_quota, the plan that the organization had then.'),
  limit: z
    .int()
    .nullable()
    .describe('For the outcomes over_quota and backlog_full, the limit that applied then.'),
  filtered_by: filterReasonResource
    .nullable()
    .describe('For the outcome filtered, why the event did not match.'),
});

export const eventResource = z
  .object({
    id: z.string(),
    organization: z.string(),
    environment: z.enum(environments),
    type: z.string(),
    at: time.describe('When it happened, as published.'),
    received_at: time,
    idempotency_key: z.string().nullable(),
    ordering_key: z.string().nullable(),
    channels: z.array(z.string()),
    data: z
      .looseObject({})
      .nullable()
      .describe(
        'The fields that the type allows, exactly as published. Null once the event is erased.',
      ),
    withdrawn: mark.nullable().describe('When it was withdrawn, and by whom.'),
    erased: mark.nullable().describe('When it was erased, and by whom.'),
    outcomes: z.array(outcome).describe('One for each endpoint that the organization had then.'),
  })
  .meta({ id: 'Event' });

type EventResource = Omit<z.infer<typeof eventResource>, 'data'> & { data: RawJson };

function toMark(view: EventView['withdrawn']): z.infer<typeof mark> | null {
  return view && { at: view.at.toISOString(), by: view.by };
}

export function toEvent(view: EventView): EventResource {
  return {
    id: view.id,
    organization: view.organization.externalId,
    environment: view.environment,
    type: view.type,
    at: view.at.toISOString(),
    received_at: view.receivedAt.toISOString(),
    idempotency_key: view.idempotencyKey,
    ordering_key: view.orderingKey,
    channels: view.channels,
    data: new RawJson(view.data),
    withdrawn: toMark(view.withdrawn),
    erased: toMark(view.erased),
    outcomes: view.outcomes.map((item) => ({
      endpoint_id: item.endpointId,
      outcome: item.outcome,
      delivery_id: item.deliveryId,
      waits_for: toWaitsFor(item.waitsFor),
      since: toTime(item.since),
      plan: item.plan,
      limit: item.cap,
      filtered_by: item.filterReason && toFilterReason(item.filterReason),
    })),
  };
}

const replay = z.object({
  operation_id: z.string(),
  endpoint_id: z.string(),
  at: time.describe('When it was queued, or counted in a summary.'),
  delivery_id: z.string().nullable().describe('Null while the summary that counts it is open.'),
  status: z.enum(deliveryStatuses).nullable().describe("That delivery's."),
  earlier_delivery_id: z
    .string()
    .nullable()
    .describe('The failed or cancelled delivery that this one replaced.'),
});

export const eventDetailResource = eventResource
  .extend({ replays: z.array(replay).describe('The last 50 times that it was replayed.') })
  .meta({ id: 'EventDetail' });

export function toEventDetail(view: EventDetail): object {
  const replays = view.replays.map((item): z.infer<typeof replay> => ({
    operation_id: item.operationId,
    endpoint_id: item.endpoint.id,
    at: item.at.toISOString(),
    delivery_id: item.delivery?.id ?? null,
    status: item.delivery?.status ?? null,
    earlier_delivery_id: item.earlier?.id ?? null,
  }));
  return { ...toEvent(view), replays };
}

export const eventList = listOf(eventResource).extend({
  searched_back_to: time
    .optional()
    .describe(
      'Present if a search by outcome or endpoint stopped at this time without a full page. ' +
        'Older events may match too: go on with next_cursor.',
    ),
});

export function toEventList(page: SearchedPage<EventView>): object {
  return { ...toList(page, toEvent), searched_back_to: page.searchedBackTo?.toISOString() };
}
