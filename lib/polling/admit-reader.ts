// Who may read an endpoint: whoever has one of its live secrets.
import { perContext, type Context } from '@/lib/context';
import type { SigningSecret } from '@/lib/destinations';
import { coalesce } from '@/lib/platform/coalesce';
import type { Row } from '@/lib/platform/database/database';
import { isUuid } from '@/lib/values/ids';
import { Refusal } from '@/lib/values/refusal';
import { isSameText } from './cursor';

interface Found
  extends
    Pick<Row.Endpoint, 'id' | 'organizationId' | 'mode' | 'environment' | 'ordered'>,
    Pick<Row.Lane, 'revision' | 'pollKey' | 'polledAt'> {
  productId: string;
  isPaused: boolean;
  hasPending: boolean;
  secrets: { secretEncrypted: string; prefixWhenGiven: string | null; expiresAt: string | null }[];
}

/** An endpoint as its reader finds it, with the secret that the reader gave. */
export type Admitted = Omit<Found, 'secrets'> & { secret: SigningSecret };

/** Readers that come together, as all do after a restart, share one statement. */
const findOf = perContext((ctx) =>
  coalesce(async (ids: string[]) => {
    const rows = await ctx.db.$queryRaw<Found[]>`
      SELECT endpoint.id, organization_id AS "organizationId", product_id AS "productId", mode,
        environment, ordered, revision, poll_key AS "pollKey", polled_at AS "polledAt",
        paused_at IS NOT NULL AS "isPaused",
        (SELECT true FROM pending_deliveries WHERE endpoint_id = endpoint.id
         ORDER BY line, due_at LIMIT 1) IS NOT NULL AS "hasPending",
        to_json(ARRAY(
          SELECT json_build_object('secretEncrypted', secret_encrypted,
            'prefixWhenGiven', prefix_when_given, 'expiresAt', expires_at)
          FROM endpoint_secrets WHERE endpoint_id = endpoint.id
        )) AS secrets
      FROM endpoints endpoint
      JOIN organizations ON organizations.id = organization_id
      JOIN lanes ON endpoint_id = endpoint.id
      WHERE endpoint.id = ANY(${ids}::uuid[]) AND deleted_at IS NULL`;
    const byId = new Map(rows.map((row) => [row.id, row]));
    return ids.map((id) => byId.get(id));
  }),
);

function findSecret(ctx: Context, { secrets }: Found, token: string): SigningSecret | undefined {
  const now = ctx.clock.now();
  const opened = secrets.map(({ secretEncrypted, prefixWhenGiven, expiresAt }) => ({
    secret: ctx.cipher.decrypt(secretEncrypted),
    prefixWhenGiven,
    expiresAt: expiresAt === null ? null : new Date(expiresAt),
  }));
  // A given secret may have white space around it, which a header cannot carry.
  const matches = opened.filter(({ secret }) => isSameText(secret.trim(), token));
  return matches.find(({ expiresAt }) => expiresAt === null || expiresAt > now);
}

/** `id` is in lower case. A wrong secret and an unknown endpoint get the same refusal. */
export async function admitReader(ctx: Context, id: string, token: string): Promise<Admitted> {
  const found = isUuid(id) && token !== '' ? await findOf(ctx)(id) : undefined;
  const secret = found && findSecret(ctx, found, token);
  if (found === undefined || secret === undefined) {
    const message =
      'No endpoint has this id and secret. Send its secret in the header "Authorization: Bearer <secret>".';
    throw new Refusal('unauthorized', message);
  }
  if (found.mode !== 'poll') {
    throw new Refusal(
      'conflict',
      `This endpoint is in ${found.mode} mode, so it cannot be polled.`,
    );
  }
  return { ...found, secret };
}
