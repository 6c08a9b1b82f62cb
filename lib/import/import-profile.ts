// Brings in an organization that has an id at another sender, whether or not it has endpoints.
import { isDeepStrictEqual } from 'node:util';
import type { Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { insertProfile, profileInput, updateProfile } from '@/lib/organizations';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import type { ImportTarget } from './import-endpoints';
import { digestOf, digestsOf, merge, type Digests } from './merge';

interface ProfileResult {
  /** Its id here, which is another if the vendor had made it under the same uid already. */
  id: string;
  outcome: 'added' | 'changed' | 'unchanged';
  /** The fields that were changed here too, and stay as they are. */
  kept: string[];
}

export async function importProfile(
  ctx: Context,
  actor: Actor,
  { product, dryRun }: ImportTarget,
  id: string,
  input: unknown,
): Promise<ProfileResult> {
  const profile = parseInput(profileInput, input);
  const { uid } = profile;
  const productId = product.id;
  const formerId = digestOf(id);
  const found = await ctx.db.organization.findMany({
    where: { productId, OR: [{ externalId: id }, ...(uid ? [{ uid }, { externalId: uid }] : [])] },
  });
  const stored = found.find(({ externalId }) => externalId === id) ?? found[0];

  if (stored === undefined) {
    if (dryRun) return { id, outcome: 'added', kept: [] };
    await ctx.db.$transaction(async (tx) => {
      await insertProfile(ctx, tx, actor, { productId, externalId: id }, profile);
      const made = await tx.organization.findFirstOrThrow({ where: { productId, externalId: id } });
      const digests = { ...digestsOf({ ...profile, plan: made.plan }), formerId };
      await tx.importedOrganization.create({ data: { id: made.id, digests } });
    });
    return { id, outcome: 'added', kept: [] };
  }

  const where = { id: stored.id };
  const record = await ctx.db.importedOrganization.findUnique({ where });
  const imported = (record?.digests ?? {}) as Digests;
  // A uid can pass from one customer to another, whose endpoints must not end up together.
  if (stored.externalId !== id && (imported.formerId ?? formerId) !== formerId) {
    throw new Refusal('conflict', `uid: ${stored.externalId} has it already.`, { field: 'uid' });
  }

  const here = { ...stored, uid: stored.externalId === uid ? uid : stored.uid };
  const merged = merge({ file: profile, here, imported });
  const changes = Object.entries(profile).filter(([name]) => merged.taken.includes(name));
  const digests = { ...merged.digests, formerId };
  if (!dryRun && changes.length > 0) {
    const ref = { productId, externalId: stored.externalId };
    await updateProfile(ctx, actor, ref, Object.fromEntries(changes));
  }
  if (!dryRun && !isDeepStrictEqual(digests, imported)) {
    const create = { ...where, digests };
    await ctx.db.importedOrganization.upsert({ where, create, update: { digests } });
  }
  const outcome = changes.length > 0 ? 'changed' : 'unchanged';
  return { id: stored.externalId, outcome, kept: merged.kept };
}
