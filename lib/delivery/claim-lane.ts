import { coalesce } from '@/lib/platform/coalesce';
import type { Row } from '@/lib/platform/database/database';
import { perContext, type Context } from '@/lib/context';
import type { SendableEndpoint } from '@/lib/destinations/open-endpoint';

/** An endpoint as its lane's holder found it. */
export type Claim = SendableEndpoint &
  Pick<Row.Endpoint, 'id' | 'organizationId' | 'environment' | 'urlOrigin' | 'rateLimitPerMinute'> &
  Pick<Row.Lane, 'fence' | 'epoch' | 'revision' | 'notBefore'> & {
    /** Its last attempt got a status. */
    getsAnswers: boolean;
    /** Paused or deleted. */
    isStopped: boolean;
  };

type ClaimRow = Omit<Claim, 'secrets'> & {
  secrets: { secretEncrypted: string; expiresAt: string | null }[] | null;
};

interface ClaimRequest {
  endpointId: string;
  /** Given by a holder that only wants the settings anew. */
  fence?: number;
}

function toClaim(row: ClaimRow): Claim {
  const secrets = (row.secrets ?? []).map(({ secretEncrypted, expiresAt }) => ({
    secretEncrypted,
    expiresAt: expiresAt === null ? null : new Date(expiresAt),
  }));
  return { ...row, secrets };
}

async function raiseFences(ctx: Context, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const rows = await ctx.prepared.$queryRaw<{ id: string; fence: number }[]>`
    UPDATE lanes SET fence = fence + 1
    WHERE endpoint_id IN (
      SELECT endpoint_id FROM lanes WHERE endpoint_id = ANY(${ids}::uuid[])
      ORDER BY endpoint_id FOR NO KEY UPDATE
    )
    RETURNING endpoint_id AS id, fence`;
  return new Map(rows.map(({ id, fence }) => [id, fence]));
}

async function claimLanes(ctx: Context, requests: ClaimRequest[]): Promise<(Claim | null)[]> {
  const newcomers = requests.filter(({ fence }) => fence === undefined);
  const fences = await raiseFences(
    ctx,
    newcomers.map(({ endpointId }) => endpointId),
  );

  const rows = await ctx.prepared.$queryRaw<ClaimRow[]>`
    SELECT endpoint.id, organization_id AS "organizationId", product_id AS "productId",
           environment::text, format::text, url_origin AS "urlOrigin", url_encrypted AS "urlEncrypted",
           headers_encrypted AS "headersEncrypted", rate_limit_per_minute AS "rateLimitPerMinute",
           paused_at IS NOT NULL OR deleted_at IS NOT NULL AS "isStopped",
           last_status IS NOT NULL AS "getsAnswers", fence, epoch, revision, not_before AS "notBefore",
           (SELECT json_agg(
                     json_build_object('secretEncrypted', secret_encrypted, 'expiresAt', expires_at)
                     ORDER BY id DESC)
            FROM endpoint_secrets WHERE endpoint_id = endpoint.id) AS secrets
    FROM endpoints endpoint
    JOIN lanes ON lanes.endpoint_id = endpoint.id
    JOIN organizations ON organizations.id = organization_id
    WHERE endpoint.id = ANY(${requests.map(({ endpointId }) => endpointId)}::uuid[])`;
  const rowsById = new Map(rows.map((row) => [row.id, row]));

  return requests.map(({ endpointId, fence }) => {
    const row = rowsById.get(endpointId);
    // A fence is handed out once, even to two callers that shared this statement.
    const ownFence = fence ?? fences.get(endpointId);
    if (fence === undefined) fences.delete(endpointId);
    return row !== undefined && row.fence === ownFence ? toClaim(row) : null;
  });
}

/**
 * Takes an endpoint's lane from whoever held it, and reads its settings. pg-boss guards only its
 * own job row: the fence is what stops a frozen worker that wakes up from writing. Null means that
 * the endpoint is gone, or that another has taken the lane.
 */
export const claimLane = perContext((ctx) =>
  coalesce((requests: ClaimRequest[]) => claimLanes(ctx, requests)),
);
