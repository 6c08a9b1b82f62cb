// What has been sent to an endpoint, and the ways to send more: resend, recover and examples.
import { z } from 'zod';
import { retryEndpoint, sendTest } from '@/lib/endpoints';
import { countAttempts, getDelivery, getMessage } from '@/lib/history';
import { recoverEndpoint, replayEndpoint } from '@/lib/operations';
import { resendDelivery } from '@/lib/recovery';
import { newUuid } from '@/lib/values/ids';
import { timeInput } from '@/lib/values/parse-input';
import { addMs, DAY, MINUTE } from '@/lib/values/time';
import { jsonAnswer, type Answer } from '../http/answer';
import { applicationOf, readBody, readQuery, type Call, type Operation } from './call';
import { findEndpoint } from './endpoints';
import { invalid, svixError } from './errors';
import { findType } from './event-types';
import { deliveriesOf, findMessage, toMessage } from './messages';

const STATS_DAYS = 28;
const RECOVER_DAYS = 14;
/** A caller takes its "14 days ago" a little before we take our "now". */
const SLACK_MS = 5 * MINUTE;
/** Svix's name for a test without a type. */
const PING = 'svix.ping';

const rangeQuery = z.object({ since: timeInput.optional(), until: timeInput.optional() });
const recoverIn = z.object({ since: timeInput, until: timeInput.nullish() });
const exampleIn = z.object({ eventType: z.string() });

function isLongerThan(days: number, since: Date, until: Date): boolean {
  return until.getTime() - since.getTime() > days * DAY + SLACK_MS;
}

/** Svix sends it whatever has become of it, which here takes one of three services. */
async function resend(call: Call): Promise<void> {
  const { ctx, actor } = call;
  const message = await findMessage(call);
  if (message.data === null) {
    throw svixError(
      400,
      'missing_payload',
      'This message has been expunged, so it cannot be sent.',
    );
  }
  if (message.isWithdrawn) {
    throw svixError(
      409,
      'not_resendable',
      'This message has been withdrawn, so it cannot be sent.',
    );
  }
  const endpoint = await findEndpoint(call);
  const delivery = (await deliveriesOf(call, [message])).find(
    ({ endpointId }) => endpointId === endpoint.id,
  );

  if (delivery === undefined) {
    const { count } = await replayEndpoint(ctx, actor, endpoint.id, { ids: [message.id] });
    if (count > 0) return;
    throw svixError(
      409,
      'not_resendable',
      "The endpoint's types, channels or filter leave this message out.",
    );
  }
  if (delivery.status === 'pending') await retryEndpoint(ctx, actor, endpoint.id, delivery.id);
  else await resendDelivery(ctx, actor, delivery.id);
}

export const sendingOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app/:app/endpoint/:endpoint/stats',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const { ctx, actor } = call;
      const query = readQuery(call, rangeQuery);
      const { until = ctx.clock.now(), since = addMs(until, -STATS_DAYS * DAY) } = query;
      if (isLongerThan(STATS_DAYS, since, until)) {
        throw svixError(
          400,
          'invalid_range',
          `since: may be up to ${STATS_DAYS} days before until.`,
        );
      }
      const filter = {
        endpointId: (await findEndpoint(call)).id,
        after: addMs(since, -1),
        before: query.until,
      };
      const { succeeded, failed } = await countAttempts(ctx, actor, applicationOf(call), filter);
      // Svix's server counts attempts too, and an attempt has only these two ends.
      return jsonAnswer(200, {
        success: succeeded,
        fail: failed,
        pending: 0,
        sending: 0,
        canceled: 0,
      });
    },
  },
  {
    method: 'POST',
    path: '/app/:app/endpoint/:endpoint/recover',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const { since, until } = await readBody(call, recoverIn);
      const now = call.ctx.clock.now();
      if (isLongerThan(RECOVER_DAYS, since, until ?? now)) {
        throw invalid(['body', 'since'], `since: may be up to ${RECOVER_DAYS} days before until`);
      }
      const range = { from: since.toISOString(), to: until?.toISOString() };
      const { operationId } = await recoverEndpoint(
        call.ctx,
        call.actor,
        (await findEndpoint(call)).id,
        range,
      );
      // With nothing to recover there is no operation, and clients still need an id.
      const id = operationId ?? newUuid(now);
      return jsonAnswer(202, {
        id,
        status: 'running',
        task: 'endpoint.recover',
        updatedAt: now.toISOString(),
      });
    },
  },
  {
    method: 'POST',
    path: '/app/:app/endpoint/:endpoint/send-example',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const { ctx, actor } = call;
      const { eventType } = await readBody(call, exampleIn);
      const { id, mode } = await findEndpoint(call);
      if (mode !== 'event') {
        throw svixError(
          409,
          'conflict',
          `This endpoint has the mode ${mode}, so it gets no single messages.`,
        );
      }
      if (eventType !== PING && findType(call, eventType).exampleJson === null) {
        throw svixError(400, 'invalid_scheme', "This type's schema has no examples.");
      }
      const { deliveryId } = await sendTest(ctx, actor, id, {
        event_type: eventType === PING ? null : eventType,
      });
      const { eventId } = await getDelivery(ctx, actor, deliveryId);
      const message = await getMessage(ctx, actor, applicationOf(call), eventId ?? deliveryId);
      return jsonAnswer(200, toMessage({ ...message, type: eventType }, true));
    },
  },
  {
    method: 'POST',
    path: '/app/:app/msg/:message/endpoint/:endpoint/resend',
    permission: 'resend',
    async handle(call: Call): Promise<Answer> {
      await resend(call);
      return jsonAnswer(202, {});
    },
  },
];
