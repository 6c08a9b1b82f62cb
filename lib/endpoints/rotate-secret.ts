import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import type { FromForm } from '@/lib/values/edit';
import { parseInput } from '@/lib/values/parse-input';
import { productById } from '@/lib/catalog/product';
import { Refusal } from '@/lib/values/refusal';
import { MAX_LIVE_SECRETS, newSecret, SECRET_OVERLAP_MS } from '@/lib/destinations/http/secret';
import { addMs } from '@/lib/values/time';
import type { Queryable } from '@/lib/platform/database/database';
import { createOnce } from '@/lib/access/create-once';
import { reachEndpoint, type EndpointWithOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { endOverlap, refuseIfRotatedMeanwhile, secretReplaced } from './end-overlap';
import { readEndpointView, type EndpointWithSecret } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { lockEndpoint } from '@/lib/delivery/store/locks';
import { reviseLane } from '@/lib/delivery/changes';
import { givenSecretInput } from './endpoint-settings';
import { sealSecret, type NewSecret } from './seal-settings';

export const rotateSecretInput = z.strictObject({
  end_overlap: z.boolean().default(false).describe('Stop signing with all older secrets at once.'),
  secret: givenSecretInput,
});

async function startOverlap(tx: Queryable, endpointId: string, now: Date): Promise<void> {
  await tx.endpointSecret.deleteMany({ where: { endpointId, expiresAt: { lte: now } } });
  if ((await tx.endpointSecret.count({ where: { endpointId } })) >= MAX_LIVE_SECRETS) {
    const message =
      `${MAX_LIVE_SECRETS} secrets are signing already. ` +
      'End the overlap, now or with this rotation (end_overlap), or wait until the oldest expires.';
    throw new Refusal('too_many_secrets', message, { values: { limit: MAX_LIVE_SECRETS } });
  }
  await tx.endpointSecret.updateMany({
    where: { endpointId, expiresAt: null },
    data: { expiresAt: addMs(now, SECRET_OVERLAP_MS) },
  });
}

/** A repeated request must not hand out a secret that someone has replaced since. */
export async function withSecret(
  ctx: Context,
  actor: Actor,
  endpointId: string,
  { secret, isSecretGiven }: NewSecret,
  { requestId }: FromForm,
): Promise<EndpointWithSecret> {
  const view = await readEndpointView(ctx, actor, endpointId);
  if (requestId === undefined) return { ...view, secret, isSecretGiven };

  const newest = await ctx.db.endpointSecret.findFirst({ where: { endpointId, expiresAt: null } });
  if (newest === null || ctx.cipher.decrypt(newest.secretEncrypted) !== secret)
    throw secretReplaced();
  return { ...view, secret, isSecretGiven };
}

/** Needs `lockEndpoint`. Giving the newest secret again changes nothing, so a call can be repeated. */
export async function replaceSecret(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: EndpointWithOrganization,
  { secret: given, end_overlap: endsOverlap }: z.output<typeof rotateSecretInput>,
): Promise<NewSecret & { version: number }> {
  const endpointId = endpoint.id;
  const product = productById(ctx.products, endpoint.organization.productId);
  const made = { secret: given ?? newSecret(product), isSecretGiven: given !== undefined };
  const newest = await tx.endpointSecret.findFirst({ where: { endpointId, expiresAt: null } });
  if (!endsOverlap && newest !== null && ctx.cipher.decrypt(newest.secretEncrypted) === given) {
    return { ...made, version: newest.id };
  }

  const now = ctx.clock.now();
  if (endsOverlap) await tx.endpointSecret.deleteMany({ where: { endpointId } });
  else await startOverlap(tx, endpointId, now);

  const { id: version } = await tx.endpointSecret.create({
    data: { endpointId, ...sealSecret(ctx, product, made), createdAt: now },
  });
  await reviseLane(ctx, tx, endpoint);
  await recordEndpointChange(ctx, tx, actor, endpoint, 'secret_rotated', {
    endOverlap: endsOverlap,
    ...(made.isSecretGiven && { secretGiven: true }),
  });
  return { ...made, version };
}

export async function rotateSecret(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
  form: FromForm = {},
): Promise<EndpointWithSecret> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(rotateSecretInput, input);
  const endsOverlap = wanted.end_overlap;
  const endpointId = endpoint.id;
  const request = { actor, requestId: form.requestId, about: ['secret', endpointId] };

  const made = await createOnce(ctx, request, async (tx) => {
    await lockEndpoint(tx, endpoint);
    await refuseIfRotatedMeanwhile(tx, endpointId, form);
    return { ...(await replaceSecret(ctx, tx, actor, endpoint, wanted)), endsOverlap };
  });

  // The choice may have been changed between a lost answer and its repeat.
  if (endsOverlap && !made.endsOverlap) {
    await endOverlap(ctx, actor, endpointId, { seen: { secret: made.version } });
  }
  return withSecret(ctx, actor, endpointId, made, form);
}
