import type { KeyActor } from '@/lib/access';
import { findMember, sliceMembers } from '@/lib/values/exact-json';
import { isObject } from '@/lib/values/is-object';
import { productById } from '@/lib/catalog';
import type { JsonDocument } from './publish-input';
import { toStorable } from '@/lib/values/parse-input';
import { referencesOf, toReference } from './references';
import type { Refusal } from '@/lib/values/refusal';
import { coalesce } from '@/lib/platform/coalesce';
import type { Prisma, RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { perContext, type Context } from '@/lib/context';

/** Older notes make way, so a publisher that has gone wrong cannot fill the disk. */
export const MAX_REFUSAL_NOTES = 10_000;
const MAX_REFERENCES = 10;
const MAX_MESSAGE_LENGTH = 1000;

export interface RefusedEvent {
  /** Null if the request could not be read as events. */
  event: JsonDocument | null;
  /** From the request's header. The event's own goes first. */
  idempotencyKey?: string | null;
  refusal: Refusal;
}

type Note = Prisma.RefusedPublishCreateManyInput;

function toLabel(value: unknown): string | null {
  return typeof value === 'string' || typeof value === 'number' ? toReference(String(value)) : null;
}

/** A misspelt name is a common reason for a refusal, and must not hide the note from a search. */
function nameLike(event: Record<string, unknown>, name: string): string {
  const loosely = (text: string): string => text.toLowerCase().replace(/[\W_sz]/g, '');
  if (name in event) return name;
  return Object.keys(event).find((each) => loosely(each) === loosely(name)) ?? name;
}

/** Of `data`, only the references are kept. */
function toNote(ctx: Context, key: KeyActor, refused: RefusedEvent): Note {
  const { productId, environment } = key;
  const { event, refusal } = refused;
  const note = {
    at: ctx.clock.now(),
    productId,
    environment,
    code: refusal.code,
    field: toLabel(refusal.details.field),
    message: toStorable(refusal.message.slice(0, MAX_MESSAGE_LENGTH)),
    idempotencyKey: toLabel(refused.idempotencyKey),
    refs: [],
  };
  if (event === null || !isObject(event.value)) return note;

  const members = event.value;
  const labelOf = (name: string): string | null => toLabel(members[nameLike(members, name)]);
  const dataName = nameLike(members, 'data');
  const data = isObject(members[dataName]) ? findMember(event.json, dataName) : undefined;
  const { referenceFields } = productById(ctx.products, productId);
  return {
    ...note,
    organization: labelOf('organization'),
    type: labelOf('type'),
    idempotencyKey: labelOf('idempotency_key') ?? note.idempotencyKey,
    refs: referencesOf(sliceMembers(data?.json ?? '{}'), referenceFields).slice(0, MAX_REFERENCES),
  };
}

const noteColumns = {
  at: 'timestamptz',
  productId: 'text',
  environment: 'environment',
  organization: 'text',
  type: 'text',
  refs: 'text[]',
  code: 'text',
  idempotencyKey: 'text',
  field: 'text',
  message: 'text',
} as const;

/** On publishing's own connections, as the publisher waits for this, and must not wait for pages. */
async function insertNotes(db: RawSql, notes: readonly Note[]): Promise<void> {
  await db.$executeRaw`
    INSERT INTO refused_publishes
      (at, product_id, environment, organization, type, refs, code, idempotency_key, field, message)
    SELECT at, "productId", environment, organization, type, refs, code, "idempotencyKey", field, message
    FROM ${jsonRows(notes, noteColumns)} note`;
  await db.$executeRaw`
    DELETE FROM refused_publishes
    WHERE id <= (SELECT max(id) FROM refused_publishes) - ${MAX_REFUSAL_NOTES}::int`;
}

const storeNotes = perContext((ctx) =>
  coalesce(
    async (calls: Note[][]) => {
      await insertNotes(ctx.prepared, calls.flat());
      return calls.map(() => undefined);
    },
    { maxWeight: 1000, weigh: (notes) => notes.length },
  ),
);

/** Never rejects: the publisher must hear its answer even if no note of it can be kept. */
export async function noteRefusals(
  ctx: Context,
  key: KeyActor,
  refused: readonly RefusedEvent[],
): Promise<void> {
  if (refused.length === 0) return;
  try {
    await storeNotes(ctx)(refused.map((item) => toNote(ctx, key, item)));
  } catch (err) {
    ctx.log.warn({ err }, 'A refused publish could not be noted');
  }
}
