import type { Context } from '@/lib/context';
import { notifyOwners } from '@/lib/notifications';
import { addMs } from '@/lib/values/time';
import { CERTIFICATE_WARNING_MS } from './expiry';

/** Mails the owners of each client certificate that expires soon, once for each expiry. */
export async function warnOfExpiringCertificates(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  const due = await ctx.db.$queryRaw<
    { id: string; organizationId: number; origin: string; expiresAt: Date }[]
  >`
    SELECT id, organization_id AS "organizationId", url_origin AS origin,
           certificate_expires_at AS "expiresAt"
    FROM endpoints
    WHERE certificate_expires_at <= ${addMs(now, CERTIFICATE_WARNING_MS)}
      AND certificate_expires_at IS DISTINCT FROM certificate_warned_of`;

  for (const { id, organizationId, origin, expiresAt } of due) {
    await ctx.db.$transaction(async (tx) => {
      // Another worker may have come first, or the certificate may have been replaced.
      const marked = await tx.$executeRaw`
        UPDATE endpoints SET certificate_warned_of = certificate_expires_at
        WHERE id = ${id}::uuid AND certificate_expires_at = ${expiresAt}
          AND certificate_expires_at IS DISTINCT FROM certificate_warned_of`;
      if (marked === 0) return;

      const facts = { endpointId: id, origin, expiresAt: expiresAt.toISOString() };
      await notifyOwners(tx, organizationId, { kind: 'certificate_expiring', ...facts }, now);
    });
  }
}
