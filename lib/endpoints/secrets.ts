// Rotating a secret, and ending the overlap that follows.
import { createOnce, reachEndpoint, type Actor, type EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import type { Queryable } from '@/lib/platform/database/database';
import type { FromForm } from '@/lib/values/edit';
import { Refusal } from '@/lib/values/refusal';
import { readEndpointView, type EndpointView, type EndpointWithSecret } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit';
import { lockEndpoint, reviseLane } from '@/lib/delivery';
import { z } from 'zod';
import { parseInput } from '@/lib/values/parse-input';
import { productById } from '@/lib/catalog';
import { MAX_LIVE_SECRETS, newSecret, SECRET_OVERLAP_MS } from '@/lib/destinations';
import { addMs, DAY, SECOND } from '@/lib/values/time';
import { givenSecretInput } from './endpoint-settings';
import { sealSecret, type NewSecret } from './seal-settings';

export function secretReplaced(): Refusal {
  const message = 'Someone else has made a new secret in the meantime.';
  return new Refusal('conflict', message, { reason: 'secret_replaced' });
}

/** A choice about the secrets that a form showed must not cut off a receiver that has another. */
export async function refuseIfRotatedMeanwhile(
  tx: Queryable,
  endpointId: string,
  { seen }: FromForm,
): Promise<void> {
  if (seen === undefined) return;
  const newest = await tx.endpointSecret.findFirst({ where: { endpointId, expiresAt: null } });
  if (newest?.id !== seen.secret) throw secretReplaced();
}

/** From now on only the newest secret signs. */
export async function endOverlap(
  ctx: Context,
  actor: Actor,
  id: string,
  form: FromForm = {},
): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    await lockEndpoint(tx, endpoint);
    await refuseIfRotatedMeanwhile(tx, endpoint.id, form);
    const { count } = await tx.endpointSecret.deleteMany({
      where: { endpointId: endpoint.id, expiresAt: { not: null } },
    });
    if (count === 0) return;
    await reviseLane(ctx, tx, endpoint);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'overlap_ended');
  });
  return readEndpointView(ctx, actor, endpoint.id);
}

export const rotateSecretInput = z.strictObject({
  end_overlap: z.boolean().default(false).describe('Stop signing with all older secrets at once.'),
  overlap_seconds: z
    .int()
    .min(0)
    .max((7 * DAY) / SECOND)
    .optional()
    .describe('How long the replaced secret goes on signing. By default, a day.'),
  secret: givenSecretInput,
});

async function startOverlap(
  tx: Queryable,
  endpointId: string,
  now: Date,
  seconds: number | undefined,
): Promise<void> {
  await tx.endpointSecret.deleteMany({ where: { endpointId, expiresAt: { lte: now } } });
  if ((await tx.endpointSecret.count({ where: { endpointId } })) >= MAX_LIVE_SECRETS) {
    const message =
      `${MAX_LIVE_SECRETS} secrets are in use already, which is the maximum. ` +
      'End the overlap, now or with this rotation (end_overlap), or wait until the oldest expires.';
    throw new Refusal('too_many_secrets', message, { values: { limit: MAX_LIVE_SECRETS } });
  }
  await tx.endpointSecret.updateMany({
    where: { endpointId, expiresAt: null },
    data: { expiresAt: addMs(now, seconds === undefined ? SECRET_OVERLAP_MS : seconds * SECOND) },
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
  {
    secret: given,
    end_overlap: endsOverlap,
    overlap_seconds: overlapSeconds,
  }: z.output<typeof rotateSecretInput>,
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
  else await startOverlap(tx, endpointId, now, overlapSeconds);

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
