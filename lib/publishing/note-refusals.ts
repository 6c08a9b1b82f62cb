import type { Actor, KeyActor } from '@/lib/access/actor';
import { findMember, sliceMembers } from '@/lib/values/exact-json';
import { can } from '@/lib/access/permissions';
import { productById } from '@/lib/catalog/product';
import type { JsonDocument } from './publish-input';
import { referencesOf, toReference } from './references';
import type { Refusal } from '@/lib/values/refusal';
import { coalesce } from '@/lib/platform/coalesce';
import type { Prisma } from '@/lib/platform/database/database';
import { perContext, type Context } from '@/lib/context';

/** Older notes make way, so a publisher that has gone wrong cannot fill the disk. */
export const MAX_REFUSAL_NOTES = 10_000;
const MAX_REFERENCES = 10;

export interface RefusedEvent {
  /** Null if the request could not be read as events. */
  event: JsonDocument | null;
  refusal: Refusal;
}

type Note = Prisma.RefusedPublishCreateManyInput;

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function toLabel(value: unknown): string | null {
  return typeof value === 'string' || typeof value === 'number' ? toReference(String(value)) : null;
}

function toNote(ctx: Context, key: KeyActor, { event, refusal }: RefusedEvent): Note {
  const { productId, environment } = key;
  const note = { at: ctx.clock.now(), productId, environment, code: refusal.code, refs: [] };
  if (event === null || !isObject(event.value)) return note;

  const data = isObject(event.value.data) ? findMember(event.json, 'data') : undefined;
  const { referenceFields } = productById(ctx.products, productId);
  return {
    ...note,
    organization: toLabel(event.value.organization),
    type: toLabel(event.value.type),
    refs: referencesOf(sliceMembers(data?.json ?? '{}'), referenceFields).slice(0, MAX_REFERENCES),
  };
}

const storeNotes = perContext((ctx) =>
  coalesce(
    async (calls: Note[][]) => {
      await ctx.db.refusedPublish.createMany({ data: calls.flat() });
      await ctx.db.$executeRaw`
        DELETE FROM refused_publishes
        WHERE id <= (SELECT max(id) FROM refused_publishes) - ${MAX_REFUSAL_NOTES}::int`;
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

/** For a publish that was refused before its body could be read. */
export async function noteRefusedRequest(
  ctx: Context,
  actor: Actor,
  refusal: Refusal,
): Promise<void> {
  if (actor.kind !== 'key' || !can(actor, 'publish')) return;
  await noteRefusals(ctx, actor, [{ event: null, refusal }]);
}
