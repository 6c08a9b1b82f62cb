import type { OwnerMail } from '@/lib/domain/mail';
import { addMs, DAY } from '@/lib/domain/time';
import type { Queryable } from '@/lib/infra/database';

/** Writes a mail for every owner, or for the operators where there is none. The sweep sends it on. */
export async function notifyOwners(
  tx: Queryable,
  organizationId: number,
  mail: OwnerMail,
  now: Date,
): Promise<void> {
  const owners = await tx.user.findMany({
    where: { memberships: { some: { organizationId, role: 'owner' } } },
    select: { email: true },
  });
  const recipients = owners.length > 0 ? owners.map((owner) => owner.email) : [null];
  await tx.mail.createMany({
    data: recipients.map((recipient) => ({
      organizationId,
      recipient,
      content: { ...mail },
      createdAt: now,
      dueAt: now,
    })),
  });
}

/** The same, unless the owners have had a mail of this kind in the last 24 hours. */
export async function notifyOwnersOnceADay(
  tx: Queryable,
  organizationId: number,
  mail: OwnerMail,
  now: Date,
): Promise<void> {
  const isNews = await tx.$executeRaw`
    INSERT INTO owner_notices AS old (organization_id, kind, at)
    VALUES (${organizationId}, ${mail.kind}, ${now})
    ON CONFLICT (organization_id, kind) DO UPDATE SET at = excluded.at
    WHERE old.at <= ${addMs(now, -DAY)}`;
  if (isNews === 1) await notifyOwners(tx, organizationId, mail, now);
}
