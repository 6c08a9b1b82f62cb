// Erasing what publishing has stored: events' data, references, channels and keys, and notes of refusals.
import { ERASED_DATA } from '@/lib/delivery';
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { erasedKeySql } from './idempotency';
import { toReference } from './references';

const { sql } = Prisma;

/** Null means no bound. */
type Bounds = Pick<Row.Operation, 'productId' | 'environment' | 'organizationId'>;

/** A wrong case or a stray space in the organization's id may be why a publish was refused. */
const isNoteOfOrganizationSql = sql`
  note.product_id = organizations.product_id
  AND lower(btrim(note.organization)) IN (lower(organizations.external_id), lower(organizations.uid))`;

/** With the events go the notes of their organizations that have a reference or key in common. */
export async function eraseContents(tx: RawSql, eventIds: readonly string[]): Promise<void> {
  await tx.$executeRaw`
    WITH mention AS MATERIALIZED (
      SELECT organization_id, environment, unnest(refs || idempotency_key) AS text FROM events
      WHERE id = ANY(${eventIds}::text[])
    ),
    notes AS (
      DELETE FROM refused_publishes WHERE id IN (
        SELECT note.id
        FROM refused_publishes note
        CROSS JOIN unnest(note.refs || note.idempotency_key) noted (text)
        JOIN mention ON mention.text = noted.text AND mention.environment = note.environment
        JOIN organizations ON organizations.id = mention.organization_id AND ${isNoteOfOrganizationSql}
      )
    )
    UPDATE events
    SET data = ${ERASED_DATA}, refs = '{}', channels = '{}', ordering_key = NULL, trace_parent = NULL,
      idempotency_key = ${erasedKeySql(sql`idempotency_key`)},
      external_id = ${erasedKeySql(sql`external_id`)}
    WHERE id = ANY(${eventIds}::text[]) AND data <> ${ERASED_DATA}`;
}

/** Those of an organization's keys that match a regular expression. Their events stay. */
export async function eraseKeys(
  tx: RawSql,
  { organizationId, environment }: Omit<Bounds, 'productId'>,
  pattern: string,
): Promise<void> {
  const erasedIfMatching = (key: Prisma.Sql): Prisma.Sql =>
    sql`CASE WHEN ${key} ~ ${pattern} THEN ${erasedKeySql(key)} ELSE ${key} END`;
  await tx.$executeRaw`
    UPDATE events
    SET idempotency_key = ${erasedIfMatching(sql`idempotency_key`)},
      ordering_key = ${erasedIfMatching(sql`ordering_key`)},
      external_id = ${erasedIfMatching(sql`external_id`)}
    WHERE organization_id = ${organizationId}::int
      AND (idempotency_key ~ ${pattern} OR ordering_key ~ ${pattern} OR external_id ~ ${pattern})
      AND environment = coalesce(${environment}::environment, environment)`;
}

/** A note that names no organization may have been meant for any. */
async function eraseNotes(tx: RawSql, bounds: Bounds, condition: Prisma.Sql): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM refused_publishes note
    WHERE ${condition} AND product_id = coalesce(${bounds.productId}::text, product_id)
      AND environment = coalesce(${bounds.environment}::environment, environment)
      AND NOT EXISTS (
        SELECT FROM organizations
        WHERE organizations.product_id = note.product_id AND note.organization IN (external_id, uid)
          AND organizations.id <> ${bounds.organizationId}::int
      )`;
}

export function eraseNotesByReference(
  tx: RawSql,
  bounds: Bounds,
  reference: string,
): Promise<void> {
  return eraseNotes(tx, bounds, sql`${toReference(reference)}::text = ANY(refs)`);
}

/** `pattern` is a regular expression. */
export function eraseNotesByText(tx: RawSql, bounds: Bounds, pattern: string): Promise<void> {
  const noted = sql`concat_ws(' ', organization, type, array_to_string(refs, ' '), idempotency_key, field, message)`;
  return eraseNotes(tx, bounds, sql`${noted} ~ ${pattern}`);
}
