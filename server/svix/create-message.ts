// Publishing. The payload is cut out of the request as text, and only the service parses it.
import { z } from 'zod';
import { can, systemActor } from '@/lib/access';
import { getMessage, type MessageView } from '@/lib/history';
import { publishEvent, readEnvelope, type PublishOptions } from '@/lib/publishing';
import { timeOfEventId } from '@/lib/values/ids';
import { parseInput } from '@/lib/values/parse-input';
import { dataOfBody } from '@/lib/values/raw-body';
import { isRefusal, type Refusal } from '@/lib/values/refusal';
import { HOUR } from '@/lib/values/time';
import { idempotencyKeyOf } from '../api/idempotency';
import { jsonAnswer, type Answer } from '../http/answer';
import { withPublishedText } from '../http/published-text';
import { waitLimitOf } from '../http/request';
import { addMissingApplication, applicationIn } from './applications';
import { applicationOf, channelName, readQuery, uidInput, type Call, type Operation } from './call';
import { invalid } from './errors';
import { contentQuery } from './lists';
import { toMessage } from './messages';

const MAX_CHANNELS = 5;
/** Svix remembers an idempotency-key this long. A later use with another message is refused here. */
const REPEAT_MS = 12 * HOUR;

const messageIn = z.object({
  eventType: z.string(),
  eventId: uidInput('msg_'),
  channels: z
    .array(channelName)
    .min(1, 'must name a channel, or be null')
    .max(MAX_CHANNELS)
    .nullish(),
  payloadRetentionPeriod: z.int().min(5).max(90).nullish(),
  transformationsParams: z.object({ rawPayload: z.string().nullish() }).nullish(),
  application: applicationIn.nullish(),
  deliverAt: z.null('is not supported: a message is sent at once').optional(),
});

type MessageIn = z.output<typeof messageIn>;

function readMessage(text: string | Refusal): { wanted: MessageIn; data: string } {
  if (typeof text !== 'string') throw text;
  const { envelope, inner: payload } = readEnvelope(text, 'payload');
  const wanted = parseInput(messageIn, envelope);
  if (!payload?.startsWith('{'))
    throw invalid(['body', 'payload'], 'payload: must be a JSON object');
  const raw = wanted.transformationsParams?.rawPayload;
  return { wanted, data: typeof raw === 'string' ? dataOfBody(raw) : payload };
}

async function publish(
  call: Call,
  wanted: MessageIn,
  data: string,
  expected: PublishOptions['expected'],
): Promise<MessageView> {
  const { ctx, actor, params, request, waitLimit, confirmKey } = call;
  const { eventType: type, eventId: externalId = null, channels } = wanted;
  const fields = JSON.stringify({ organization: params.app, type, channels });
  const { headers } = request;
  const idempotencyKey = idempotencyKeyOf(request) || undefined;
  const options = { idempotencyKey, externalId, waitLimit, confirmKey, expected, headers };
  const { id } = await publishEvent(ctx, actor, `${fields.slice(0, -1)},"data":${data}}`, options);
  return { id, type, externalId, channels: channels ?? [], data };
}

/** Svix answers a repeated key with the first message, also if this one differs. */
async function findFirstMessage(call: Call, refusal: Refusal): Promise<MessageView> {
  const { ctx, actor } = call;
  const id = String(refusal.details.values?.eventId);
  if (ctx.clock.now().getTime() - timeOfEventId(id).getTime() > REPEAT_MS) throw refusal;
  const first = await getMessage(ctx, systemActor, applicationOf(call), id);
  return can(actor, 'read') ? first : { ...first, data: '{}' };
}

async function accept(call: Call, wanted: MessageIn, data: string): Promise<MessageView> {
  const { application } = wanted;
  try {
    return await publish(call, wanted, data, application ? 'unknown_organization' : undefined);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (error.code === 'idempotency_conflict') return findFirstMessage(call, error);
    if (error.code !== 'unknown_organization' || !application) throw error;
    await addMissingApplication(call, application);
    return accept(call, { ...wanted, application: null }, data);
  }
}

async function answer(call: Call, text: string | Refusal): Promise<Answer> {
  try {
    const withContent = readQuery(call, contentQuery).with_content;
    const { wanted, data } = readMessage(text);
    const message = await accept(call, wanted, data);
    return jsonAnswer(202, toMessage(message, withContent));
  } catch (error) {
    // A key that was only recalled may have been revoked, which is the first thing to tell.
    if (!isRefusal(error) || error.code !== 'unavailable') await call.confirmKey?.();
    throw error;
  }
}

export const createMessage: Operation = {
  method: 'POST',
  path: '/app/:app/msg',
  permission: 'publish',
  handle: (call) =>
    withPublishedText(call.request, call.waitLimit ?? waitLimitOf(call.request), (text) =>
      answer(call, text),
    ),
};
