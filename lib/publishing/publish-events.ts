import type { Actor, KeyActor } from '@/lib/access/actor';
import { authorize } from '@/lib/access/permissions';
import { productById } from '@/lib/catalog/product';
import {
  checkEvent,
  readDocument,
  splitBulk,
  unknownOrganization,
  type JsonDocument,
} from './publish-input';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { noteRefusals, noteRefusedRequest } from './note-refusals';
import { storeEvents } from './store-events';

export type PublishResult = { id: string } | { error: { code: RefusalCode; message: string } };

function authorizePublisher(actor: Actor): asserts actor is KeyActor {
  authorize(actor, 'publish');
}

function orRefusal<Value>(read: () => Value): Value | Refusal {
  try {
    return read();
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

/** Answers each event with its id once that is committed, or with its refusal. */
async function publish(
  ctx: Context,
  key: KeyActor,
  readEvents: () => JsonDocument[],
): Promise<(string | Refusal)[]> {
  const documents = orRefusal(readEvents);
  if (documents instanceof Refusal) {
    await noteRefusedRequest(ctx, key, documents);
    throw documents;
  }

  const { productId, environment } = key;
  const product = productById(ctx.products, productId);
  const now = ctx.clock.now();
  const checked = documents.map((event) => orRefusal(() => checkEvent(product, event, now)));
  const events = checked.flatMap((event) => (event instanceof Refusal ? [] : event));
  const ids = events.length > 0 ? await storeEvents(ctx)({ productId, environment, events }) : null;

  const answers = checked.map((event) =>
    event instanceof Refusal ? event : (ids?.get(event) ?? unknownOrganization()),
  );
  const refused = answers.flatMap((refusal, index) =>
    refusal instanceof Refusal ? { event: documents[index] ?? null, refusal } : [],
  );
  await noteRefusals(ctx, key, refused);
  return answers;
}

export async function publishEvent(
  ctx: Context,
  actor: Actor,
  body: string,
): Promise<{ id: string }> {
  authorizePublisher(actor);
  const [answer] = await publish(ctx, actor, () => [readDocument(body)]);
  if (typeof answer === 'string') return { id: answer };
  throw answer ?? new Error('A published event got no answer.');
}

export async function publishEvents(
  ctx: Context,
  actor: Actor,
  body: string,
): Promise<PublishResult[]> {
  authorizePublisher(actor);
  const answers = await publish(ctx, actor, () => splitBulk(readDocument(body)));
  return answers.map((answer) =>
    typeof answer === 'string'
      ? { id: answer }
      : { error: { code: answer.code, message: answer.message } },
  );
}
