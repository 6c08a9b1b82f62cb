import { z } from 'zod';
import { failureCauses } from '@/lib/destinations';
import type { AttemptSummary, DeliveryDetail, DeliveryView } from '@/lib/history';
import { deliveryKinds, deliveryStatuses } from '@/lib/values/vocabulary';
import { time, toTime } from './common';

/** What came of one POST, wherever the API tells of it. */
export const attemptResult = z.object({
  ok: z.boolean(),
  status: z.int().nullable().describe("The answer's HTTP status, if one came."),
  cause: z.enum(failureCauses).nullable(),
  error: z.string().nullable().describe('The cause, in plain words.'),
});

export const answerExcerpt = z.string().nullable().describe('Up to 2 KiB of the answer, as text.');

const attempt = z
  .object({
    number: z.int(),
    at: time,
    ...attemptResult.shape,
    duration_ms: z.int(),
    extra: z.boolean().describe('Whether it was made outside the retry schedule.'),
    response: answerExcerpt
      .optional()
      .describe("The start of the answer. Only a delivery's attempts have it."),
  })
  .meta({ id: 'Attempt' });

export const waitsFor = z
  .object({
    delivery_id: z
      .string()
      .describe('The id of the delivery that this one waits for. You can skip it.'),
    event_id: z.string().nullable().describe('Null for a batch or a summary.'),
  })
  .nullable()
  .describe('At an ordered endpoint, the earlier delivery that must end before this one is sent.');

export function toWaitsFor(blocker: DeliveryView['waitsFor']): z.infer<typeof waitsFor> {
  return blocker && { delivery_id: blocker.deliveryId, event_id: blocker.eventId };
}

export const deliveryResource = z
  .object({
    id: z.string(),
    organization: z.string(),
    endpoint_id: z.string(),
    kind: z.enum(deliveryKinds),
    type: z.string().describe('The type of its JSON body.'),
    status: z.enum(deliveryStatuses),
    cancel_reason: z.enum(['paused', 'deleted', 'replaced', 'withdrawn', 'skipped']).nullable(),
    replaced: z
      .boolean()
      .describe('True if its contents were moved to a new delivery, or counted in a summary.'),
    replaced_by: z
      .string()
      .nullable()
      .describe('The new delivery that its contents were moved to.'),
    replaces: z.string().nullable().describe('An earlier delivery whose contents it holds.'),
    repeat: z
      .boolean()
      .describe('True if its events were delivered before, so nothing is missed if it fails.'),
    event_id: z
      .string()
      .nullable()
      .describe('The id of the event, if the delivery holds a single event.'),
    batch_size: z.int().nullable(),
    attempt_count: z.int(),
    last_attempt: attempt.nullable(),
    next_attempt_at: time.nullable(),
    waits_for: waitsFor,
    created_at: time,
    ended_at: time.nullable(),
  })
  .meta({ id: 'Delivery' });

export const deliveryDetailResource = deliveryResource
  .extend({
    body: z
      .string()
      .nullable()
      .describe(
        'The exact text that every attempt sends. Null once one of its events has been erased or is no longer kept.',
      ),
    event_ids: z.array(z.string()).describe("A batch's events in its order, or the single event."),
    attempts: z.array(attempt).describe('Oldest first.'),
  })
  .meta({ id: 'DeliveryDetail' });

function toAttempt(view: AttemptSummary): z.infer<typeof attempt> {
  return {
    number: view.number,
    at: view.startedAt.toISOString(),
    ok: view.cause === null,
    status: view.status,
    cause: view.cause,
    error: view.error,
    duration_ms: view.durationMs,
    extra: view.extra,
  };
}

export function toDelivery(view: DeliveryView): z.infer<typeof deliveryResource> {
  return {
    id: view.id,
    organization: view.organization.externalId,
    endpoint_id: view.endpointId,
    kind: view.kind,
    type: view.type,
    status: view.status,
    cancel_reason: view.cancelReason,
    replaced: view.isReplaced,
    replaced_by: view.replacedBy,
    replaces: view.replaces,
    repeat: view.isRepeat,
    event_id: view.eventId,
    batch_size: view.batchSize,
    attempt_count: view.attemptCount,
    last_attempt: view.lastAttempt && toAttempt(view.lastAttempt),
    next_attempt_at: toTime(view.nextAttemptAt),
    waits_for: toWaitsFor(view.waitsFor),
    created_at: view.createdAt.toISOString(),
    ended_at: toTime(view.endedAt),
  };
}

export function toDeliveryDetail(view: DeliveryDetail): z.infer<typeof deliveryDetailResource> {
  return {
    ...toDelivery(view),
    body: view.body,
    event_ids: view.eventIds,
    attempts: view.attempts.map((item) => ({ ...toAttempt(item), response: item.response })),
  };
}
