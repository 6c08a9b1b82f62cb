import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { parseInput } from '@/lib/values/parse-input';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/values/refusal';
import { tooBusy, type WaitLimit } from '@/lib/platform/wait-limit';
import { productById } from '@/lib/catalog';
import { authorize, type Actor, type KeyActor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { noteRefusals } from './note-refusals';
import {
  checkEvent,
  idempotencyKeyInput,
  unknownOrganization,
  type IncomingEvent,
} from './publish-input';
import { readDocument, splitBulk } from './read-request';
import { storeAndTrace } from './store-events';

export type PublishResult = { id: string } | { error: { code: RefusalCode; message: string } };

export interface PublishOptions {
  /** From the header Idempotency-Key. */
  idempotencyKey?: string;
  /** The vendor's own id for a single event. No other of its organization and environment may have it. */
  externalId?: string | null;
  /** A refusal that the caller mends by itself, and that so leaves no note. */
  expected?: RefusalCode;
  waitLimit?: WaitLimit;
  /** The request's headers, for its `traceparent`. */
  headers?: object;
  /**
   * Given for a key that was recalled instead of looked up. Storing checks such a key in passing.
   * Before any other answer this is called, and rejects if the key has been revoked.
   */
  confirmKey?: () => Promise<unknown>;
}

/** An event as it came: its text, and the key that the header gives it. */
interface Part {
  json: string;
  idempotencyKey: string | null;
  externalId?: string | null;
}

/** Other requests get a turn after this many characters of a bulk, which take a few milliseconds. */
const TURN_LENGTH = 128 * 1024;

const keyHeader = z.object({ 'Idempotency-Key': idempotencyKeyInput });

function orRefusal<Value>(read: () => Value): Value | Refusal {
  try {
    return read();
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

async function mapInTurns<Item extends Part, Value>(
  parts: readonly Item[],
  read: (part: Item) => Value,
): Promise<Value[]> {
  const values: Value[] = [];
  let length = 0;
  for (const part of parts) {
    if (length > TURN_LENGTH) length = await nextTurn(0);
    length += part.json.length;
    values.push(read(part));
  }
  return values;
}

/** A customer's own key leaves no notes, as it could push out those that staff need. */
async function note(
  ctx: Context,
  actor: Actor,
  refused: readonly (Part & { refusal: Refusal })[],
): Promise<void> {
  if (actor.kind !== 'key' || actor.organizationId !== null) return;
  const notes = await mapInTurns(refused, ({ json, idempotencyKey, refusal }) => {
    const event = orRefusal(() => readDocument(json));
    return { event: event instanceof Refusal ? null : event, idempotencyKey, refusal };
  });
  await noteRefusals(ctx, actor, notes);
}

function checkRequest(actor: Actor, { idempotencyKey }: PublishOptions): asserts actor is KeyActor {
  authorize(actor, 'publish');
  if (idempotencyKey !== undefined) parseInput(keyHeader, { 'Idempotency-Key': idempotencyKey });
}

/** A request as it was cut up. `check` throws what is wrong with it as a whole. */
interface Request {
  parts: Part[];
  /** Whether an event's own key may differ from the one that the header would give it. */
  isBulk: boolean;
  check?: () => void;
}

function checkPart(ctx: Context, key: KeyActor, part: Part, isBulk: boolean): IncomingEvent {
  const product = productById(ctx.products, key.productId);
  const event = checkEvent(product, readDocument(part.json), ctx.clock.now());
  event.idempotencyKey ??= part.idempotencyKey;
  event.externalId = part.externalId;
  if (!isBulk && part.idempotencyKey !== null && part.idempotencyKey !== event.idempotencyKey) {
    const message = 'idempotency_key: differs from the header Idempotency-Key. Give one of them.';
    throw new Refusal('invalid_request', message, { field: 'idempotency_key' });
  }
  return event;
}

/** Throws a refusal of the whole request before anything of it is stored. */
async function checkAndStore(
  ctx: Context,
  actor: Actor,
  { parts, isBulk, check }: Request,
  options: PublishOptions,
): Promise<(string | Refusal)[]> {
  checkRequest(actor, options);
  check?.();
  const checked = await mapInTurns(parts, (part) => {
    if (options.waitLimit?.isOver) throw tooBusy();
    const event = orRefusal(() => checkPart(ctx, actor, part, isBulk));
    if (!(event instanceof Refusal) || event.code !== 'invalid_json') return event;
    const place = isBulk ? ` (in the event at index ${parts.indexOf(part)})` : '';
    throw new Refusal(event.code, event.message + place);
  });

  const { productId, environment } = actor;
  const events = checked.flatMap((event) => (event instanceof Refusal ? [] : event));
  const { waitLimit, confirmKey } = options;
  const unconfirmedKeyId = confirmKey && actor.keyId;
  const submission = { productId, environment, events, unconfirmedKeyId, waitLimit };
  if (events.length === 0) await confirmKey?.();
  const ids = events.length > 0 ? await storeAndTrace(ctx, submission, options.headers) : null;
  return checked.map((event) =>
    event instanceof Refusal ? event : (ids?.get(event) ?? unknownOrganization()),
  );
}

/** Answers each event with its id once that is committed, or with its refusal, which is noted. */
async function publish(
  ctx: Context,
  actor: Actor,
  request: Request,
  options: PublishOptions,
): Promise<(string | Refusal)[]> {
  const { parts } = request;
  try {
    const answers = await checkAndStore(ctx, actor, request, options);
    const refused = parts.flatMap((part, index) => {
      const refusal = answers[index];
      return refusal instanceof Refusal && refusal.code !== options.expected
        ? { ...part, refusal }
        : [];
    });
    if (refused.length > 0) await note(ctx, actor, refused);
    return answers;
  } catch (refusal) {
    if (isRefusal(refusal) && refusal.code !== 'unavailable') {
      await options.confirmKey?.();
      const noted = parts.length > 0 ? parts : [partOf('', options)];
      await note(
        ctx,
        actor,
        noted.map((part) => ({ ...part, refusal })),
      );
    }
    throw refusal;
  }
}

function partOf(json: string, { idempotencyKey }: PublishOptions, suffix = ''): Part {
  return { json, idempotencyKey: idempotencyKey === undefined ? null : idempotencyKey + suffix };
}

export async function publishEvent(
  ctx: Context,
  actor: Actor,
  body: string,
  options: PublishOptions = {},
): Promise<{ id: string }> {
  const request = {
    parts: [{ ...partOf(body, options), externalId: options.externalId }],
    isBulk: false,
  };
  const [answer] = await publish(ctx, actor, request, options);
  if (typeof answer === 'string') return { id: answer };
  throw answer ?? new Error('A published event got no answer.');
}

export async function publishEvents(
  ctx: Context,
  actor: Actor,
  body: string,
  options: PublishOptions = {},
): Promise<PublishResult[]> {
  const { events, check } = splitBulk(body);
  const parts = events.map((json, index) => partOf(json, options, `#${index}`));
  const answers = await publish(ctx, actor, { parts, isBulk: true, check }, options);
  return answers.map((answer) =>
    typeof answer === 'string'
      ? { id: answer }
      : { error: { code: answer.code, message: answer.message } },
  );
}

/** For a publish whose body could not be read. A role that falls short is the first thing to tell. */
export async function refuseUnreadRequest(
  ctx: Context,
  actor: Actor,
  unreadable: Refusal,
  options: PublishOptions,
): Promise<never> {
  await options.confirmKey?.();
  const refusal = orRefusal(() => authorize(actor, 'publish')) ?? unreadable;
  await note(ctx, actor, [{ ...partOf('', options), refusal }]);
  throw refusal;
}
