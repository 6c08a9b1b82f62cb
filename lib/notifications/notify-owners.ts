import type { OperatorMail, OwnerMail } from './mail';
import { addMs, DAY } from '@/lib/values/time';
import type { RawSql } from '@/lib/platform/database/database';

/** Writes a mail for every owner, or for the operators where there is none. The sweep sends it on. */
export async function notifyOwners(
  tx: RawSql,
  organizationId: number,
  mail: OwnerMail,
  now: Date,
): Promise<void> {
  await tx.$executeRaw`
    WITH owners AS (
      SELECT email FROM memberships JOIN users ON users.id = user_id
      WHERE organization_id = ${organizationId} AND role = 'owner'
    )
    INSERT INTO mails (id, recipient, organization_id, content, created_at, due_at)
    SELECT gen_random_uuid(), email, ${organizationId}::int, ${JSON.stringify(mail)}::jsonb,
           ${now}::timestamptz, ${now}::timestamptz
    FROM (SELECT email FROM owners UNION ALL SELECT NULL WHERE NOT EXISTS (SELECT FROM owners)) recipient`;
}

/** Whether the last notice of this kind was long enough ago. If so, this one counts as given. */
export async function isTimeForNotice(
  tx: RawSql,
  organizationId: number,
  { kind, everyMs }: { kind: string; everyMs: number },
  now: Date,
): Promise<boolean> {
  const noted = await tx.$executeRaw`
    INSERT INTO owner_notices AS old (organization_id, kind, at)
    VALUES (${organizationId}, ${kind}, ${now})
    ON CONFLICT (organization_id, kind) DO UPDATE SET at = excluded.at
    WHERE old.at <= ${addMs(now, -everyMs)}`;
  return noted === 1;
}

/** Mails the owners, unless they have had a mail of this kind in the last 24 hours. */
export async function notifyOwnersOnceADay(
  tx: RawSql,
  organizationId: number,
  mail: OwnerMail,
  now: Date,
): Promise<void> {
  const isNews = await isTimeForNotice(tx, organizationId, { kind: mail.kind, everyMs: DAY }, now);
  if (isNews) await notifyOwners(tx, organizationId, mail, now);
}

/** Writes a mail about the installation itself, for whoever the operators are when it is sent. */
export async function notifyOperators(tx: RawSql, mail: OperatorMail, now: Date): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO mails (id, content, created_at, due_at)
    VALUES (gen_random_uuid(), ${JSON.stringify(mail)}::jsonb, ${now}, ${now})`;
}
