import { can, type KeyActor } from '@/lib/access';
import { unknownKey } from '@/lib/values/refusal';
import { coalesce } from '@/lib/platform/coalesce';
import { hashToken } from '@/lib/platform/encryption';
import { perContext, type Context } from '@/lib/context';

type KeyRow = Omit<KeyActor, 'kind'> & { tokenHash: string };

async function findActors(ctx: Context, tokens: string[]): Promise<(KeyActor | undefined)[]> {
  const tokenByHash = new Map([...new Set(tokens)].map((token) => [hashToken(token), token]));
  const rows = await ctx.prepared.$queryRaw<KeyRow[]>`
    SELECT token_hash AS "tokenHash", id AS "keyId", name, product_id AS "productId",
           environment::text, role::text, organization_id AS "organizationId"
    FROM api_keys WHERE token_hash = ANY (${[...tokenByHash.keys()]}::text[])`;

  const actorByToken = new Map<string | undefined, KeyActor>();
  for (const { tokenHash, ...key } of rows) {
    if (!ctx.products.has(key.productId)) continue;
    actorByToken.set(tokenByHash.get(tokenHash), { kind: 'key', ...key });
  }
  return tokens.map((token) => actorByToken.get(token));
}

// A request joins only a look-up that starts after it came, so a revoked key fails at its next
// request, in every process.
const lookUpOf = perContext((ctx) => coalesce((tokens: string[]) => findActors(ctx, tokens)));

/** A key never changes, and only the vendor's few keys can publish. */
const publishersOf = perContext(() => new Map<string, KeyActor>());

export async function authenticateKey(ctx: Context, token: string): Promise<KeyActor> {
  const actor = await lookUpOf(ctx)(token);
  if (actor === undefined) {
    publishersOf(ctx).delete(token);
    throw unknownKey();
  }
  if (can(actor, 'publish')) publishersOf(ctx).set(token, actor);
  return actor;
}

/**
 * A key that could publish when it was last looked up. The caller must see to it that the key still
 * exists, which a publish does in a round trip that it makes anyway.
 */
export function recallPublisher(ctx: Context, token: string): KeyActor | undefined {
  return publishersOf(ctx).get(token);
}
