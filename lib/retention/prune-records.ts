import { addMs, DAY } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { foldTraffic } from '@/lib/delivery';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';
import { productById } from '@/lib/catalog';

export const REFUSAL_NOTE_DAYS = 7;
const SENT_MAIL_DAYS = 7;
const OPERATION_DAYS = 30;

/** Removes the small records that have had their time. The audit log is kept. */
export async function pruneRecords(ctx: Context): Promise<void> {
  const { db } = ctx;
  const now = ctx.clock.now();
  const daysAgo = (days: number): { lt: Date } => ({ lt: addMs(now, -days * DAY) });

  await foldTraffic(db, now);
  await db.endpointSecret.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.signInLink.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.session.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.rateLimit.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.formRequest.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.workerPresence.deleteMany({ where: { seenAt: daysAgo(1) } });
  await db.refusedPublish.deleteMany({ where: { at: daysAgo(REFUSAL_NOTE_DAYS) } });
  await db.mail.deleteMany({ where: { sentAt: daysAgo(SENT_MAIL_DAYS) } });
  await db.operation.deleteMany({ where: { endedAt: daysAgo(OPERATION_DAYS) } });
  // These are left by an operation that was stopped, or whose organization was deleted.
  await db.$executeRaw`
    DELETE FROM operation_events
    WHERE operation_id NOT IN (SELECT id FROM operations WHERE status = 'running')`;

  const products = [...ctx.products.values(), productById(ctx.products, ALERT_PRODUCT_ID)];
  for (const { id: productId, retentionDays } of products) {
    const old = daysAgo(retentionDays);
    const organization = { productId };
    await db.quotaUsage.deleteMany({ where: { organization, hour: old } });
    await db.$executeRaw`
      DELETE FROM attempt_stats USING endpoints, organizations
      WHERE endpoints.id = endpoint_id AND organizations.id = organization_id
        AND product_id = ${productId} AND hour < ${old.lt}`;
    await db.pastFilter.deleteMany({ where: { endpoint: { organization }, replacedAt: old } });
    await db.dropStat.deleteMany({ where: { endpoint: { organization }, hour: old } });
  }
}
