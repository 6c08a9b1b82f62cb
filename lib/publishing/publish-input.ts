import { z } from 'zod';
import { findMember, findWrittenValue, joinMembers, sliceMembers } from '@/lib/values/exact-json';
import { batchItemNames } from '@/lib/destinations';
import { channelsInput } from '@/lib/filters';
import { parseInput, storableText, timeInput } from '@/lib/values/parse-input';
import { typeToPublish, type Product } from '@/lib/catalog';
import { keepPaths } from '@/lib/values/json-path';
import { referencesOf } from './references';
import { Refusal } from '@/lib/values/refusal';
import { MAX_AHEAD_MS } from '@/lib/values/time';
import { isOrganizationId, ORGANIZATION_ID_RULE } from '@/lib/values/vocabulary';

export const MAX_BULK_EVENTS = 1000;
const MAX_DATA_BYTES = 256 * 1024;
export const MAX_DATA_DEPTH = 64;

export const idempotencyKeyInput = storableText.min(1, 'must not be empty').max(255);

const orderingKeyInput = storableText
  .min(1, 'must not be empty')
  .max(255)
  .nullish()
  .describe('At an ordered endpoint, events with the same key arrive one at a time, in order.');

/** Strict, because a misspelt `idempotency_key` would otherwise go unnoticed until a duplicate. */
export const publishEventInput = z.strictObject({
  organization: z.string().describe('Your own id for the customer.'),
  type: z.string().describe("One of the product's event types."),
  data: z
    .looseObject({}, { error: 'must be a JSON object' })
    .describe('Fields that the type does not allow are removed before anything is stored.'),
  at: timeInput.nullish().describe('When it happened. By default, now. At most 5 minutes ahead.'),
  ordering_key: orderingKeyInput,
  channels: channelsInput.describe(
    'An endpoint that has channels gets the event only if one of them is listed here.',
  ),
  idempotency_key: idempotencyKeyInput
    .nullish()
    .describe(
      'A repeat with this key creates no second event. This holds within one organization and environment, while the first event is kept.',
    ),
});

/** A JSON value together with its source text, which alone has the exact digits and order. */
export interface JsonDocument {
  value: unknown;
  json: string;
  /** Set if `data` was too large to be parsed. The document then has `{}` in its place. */
  unreadDataBytes?: number;
}

/** An event that is fit to be stored, if its organization exists. */
export interface IncomingEvent {
  organization: string;
  type: string;
  /** With only the members that may leave. */
  data: string;
  refs: string[];
  channels: string[];
  at: Date | null;
  idempotencyKey: string | null;
  externalId?: string | null;
  orderingKey: string | null;
}

export function unknownOrganization(): Refusal {
  const message =
    'No organization of this product has that id (ids are case-sensitive). Create it first.';
  return new Refusal('unknown_organization', message, { field: 'organization' });
}

function invalidData(message: string): Refusal {
  return new Refusal('invalid_data', message, { field: 'data' });
}

/** `whole` is what is stored if no member is removed. As a body of its own, it keeps its spacing. */
function readDataWithinLimits(
  product: Product,
  event: JsonDocument,
): { json: string; whole: string } {
  const { json, depth } = findMember(event.json, 'data') ?? { json: '{}', depth: 1 };
  const whole = product.body === 'data' ? (findWrittenValue(event.json, 'data') ?? json) : json;
  const bytes = event.unreadDataBytes ?? Buffer.byteLength(whole);
  if (bytes > MAX_DATA_BYTES) {
    const message = `data: is ${bytes} bytes, and the limit is ${MAX_DATA_BYTES / 1024} KiB.`;
    throw new Refusal('too_large', message, { field: 'data' });
  }
  if (depth > MAX_DATA_DEPTH) {
    throw invalidData(`data: is ${depth} levels deep, and the limit is ${MAX_DATA_DEPTH}.`);
  }
  return { json, whole };
}

export function checkEvent(product: Product, event: JsonDocument, now: Date): IncomingEvent {
  const input = parseInput(publishEventInput, event.value);
  if (!isOrganizationId(input.organization)) {
    throw new Refusal('unknown_organization', ORGANIZATION_ID_RULE, { field: 'organization' });
  }

  const eventType = typeToPublish(product, input.type);
  if (input.at && input.at.getTime() > now.getTime() + MAX_AHEAD_MS) {
    const message = `at: is more than 5 minutes ahead of the server's ${now.toISOString()}.`;
    throw new Refusal('invalid_request', message, { field: 'at' });
  }

  const { json, whole } = readDataWithinLimits(product, event);
  const members = sliceMembers(json);
  const kept = eventType.fields === null ? members : keepPaths(members, eventType.fields);
  const data = kept === members ? json : joinMembers(kept);

  const reserved = product.modes.includes('batch') ? batchItemNames(product) : [];
  const collision = kept.find(({ name }) => reserved.includes(name));
  if (collision !== undefined) {
    throw invalidData(
      `data: cannot have a field "${collision.name}", because every batch item already has one.`,
    );
  }

  const remaining = data === json ? input.data : (JSON.parse(data) as Record<string, unknown>);
  const fault = eventType.findFault(remaining);
  if (fault !== null) throw invalidData(fault);

  return {
    organization: input.organization,
    type: input.type,
    data: data === json ? whole : data,
    refs: referencesOf(kept, product.referenceFields),
    channels: input.channels ?? [],
    at: input.at ?? null,
    idempotencyKey: input.idempotency_key ?? null,
    orderingKey: input.ordering_key ?? null,
  };
}
