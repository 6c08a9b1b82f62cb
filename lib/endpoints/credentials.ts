// Svix's users read an endpoint's secret and headers back. So a product with `svixApi` lets its admin
// keys do that, where others show a secret once and a header's value never.
import { z } from 'zod';
import { reachEndpoint, type Actor, type EndpointWithOrganization } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import { canonicalName, productById, STANDARD_SECRET_PREFIX } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { bringRetriesForward, lockEndpoint } from '@/lib/delivery';
import { standardKeyOf } from '@/lib/destinations';
import { parseInput } from '@/lib/values/parse-input';
import { notFound, Refusal } from '@/lib/values/refusal';
import { openSettings } from './seal-settings';
import { applyChanges, makesRetriesDue, updateEndpointInput } from './update-endpoint';

/** Their values stay unreadable, even for an admin key. */
const CREDENTIAL_HEADER = /^(authorization|www-authenticate|x-api-key|x-auth-token)$/;

async function reachCredentials(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<EndpointWithOrganization> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read_credentials');
  if (productById(ctx.products, endpoint.organization.productId).svixApi) return endpoint;
  throw new Refusal(
    'forbidden',
    'This product shows a secret only once, and never shows the values of custom headers.',
  );
}

/** The newest secret, as a Standard Webhooks library takes it. Each reading is in the audit log. */
export async function readSecret(ctx: Context, actor: Actor, id: string): Promise<string> {
  const endpoint = await reachCredentials(ctx, actor, id);
  const newest = await ctx.db.endpointSecret.findFirst({
    where: { endpointId: endpoint.id, expiresAt: null },
  });
  if (newest === null) throw notFound('endpoint');

  await recordEndpointChange(ctx, ctx.db, actor, endpoint, 'secret_read');
  const key = standardKeyOf({ ...newest, secret: ctx.cipher.decrypt(newest.secretEncrypted) });
  return STANDARD_SECRET_PREFIX + Buffer.from(key).toString('base64');
}

/**
 * The custom headers, without those that usually hold a credential. Any other may hold one too, so
 * each reading is in the audit log.
 */
export async function readPlainHeaders(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<Record<string, string>> {
  const endpoint = await reachCredentials(ctx, actor, id);
  const { headers } = openSettings(ctx, endpoint, undefined);
  const plain = Object.entries(headers).filter(
    ([name]) => !CREDENTIAL_HEADER.test(canonicalName(name)),
  );
  if (plain.length > 0) await recordEndpointChange(ctx, ctx.db, actor, endpoint, 'headers_read');
  return Object.fromEntries(plain);
}

const amendInput = updateEndpointInput.extend({
  headers: z.record(z.string(), z.string().nullable()).optional(),
});

/**
 * As `updateEndpoint`, but the saved headers stay, also with a URL at another origin. Those that are
 * given are set among them, or removed if they are null.
 */
export async function amendEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<void> {
  const reached = await reachCredentials(ctx, actor, id);
  const { headers: given = {}, ...wanted } = parseInput(amendInput, input);
  const givenNames = Object.keys(given).map(canonicalName);

  const changed = await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    const saved = openSettings(ctx, endpoint, undefined);
    const isMoved = wanted.url !== undefined && wanted.url !== saved.url;
    if (!isMoved && givenNames.length === 0) return applyChanges(ctx, tx, actor, endpoint, wanted);

    const headers = Object.fromEntries([
      ...Object.entries(saved.headers).filter(
        ([name]) => !givenNames.includes(canonicalName(name)),
      ),
      ...Object.entries(given).flatMap(([name, value]) =>
        value === null ? [] : [[name, value] as const],
      ),
    ]);
    return applyChanges(ctx, tx, actor, endpoint, { ...wanted, headers });
  });
  if (makesRetriesDue(changed)) await bringRetriesForward(ctx, reached, { asExtra: false });
}
