import { can, type Actor } from '@/lib/access';
import type { EndpointLabel, OrganizationLabel } from '../history';
import { readListing, type Listing } from '@/lib/values/page';
import { countRows } from '../newest-ids';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { labelRelations, toEndpointLabel, toOrganizationLabel } from '../read-labels';
import { visibleOrganizationIds } from '../visible-rows';

const { sql } = Prisma;

const PAGE_SIZE = 20;

export interface OrganizationHit extends OrganizationLabel {
  plan: string;
  endpoints: EndpointLabel[];
}

/** Without case or accents. The accents go first, as under the C locale `lower` knows only ASCII. */
export function folded(text: Prisma.Sql): Prisma.Sql {
  const accents = '[\u0300-\u036f]';
  return sql`lower(regexp_replace(normalize(${text}, NFD), ${accents}, '', 'g'))`;
}

/** Only where the actor may read the list of members anyway. */
async function idsByMember(db: Queryable, actor: Actor, term: string): Promise<number[]> {
  if (!term.includes('@')) return [];
  const memberships = await db.membership.findMany({
    where: { user: { email: term.toLowerCase() } },
  });
  return memberships
    .map((membership) => membership.organizationId)
    .filter((id) => can(actor, 'read_members', id));
}

/** A subquery of those that have this id, this in their name, or a member with this address. */
export async function matchOrganizations(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<Prisma.Sql> {
  const sought = folded(sql`${term}::text`);
  return sql`
    SELECT id FROM organizations
    WHERE id IN (${visibleOrganizationIds(actor)}) AND ${sought} <> '' AND (
      ${sought} IN (lower(external_id), lower(uid)) OR strpos(${folded(sql`name`)}, ${sought}) > 0
      OR id = ANY(${await idsByMember(db, actor, term)}::int[])
    )`;
}

async function readHits(db: Queryable, ids: number[]): Promise<OrganizationHit[]> {
  const organizations = await db.organization.findMany({
    where: { id: { in: ids } },
    include: {
      endpoints: { where: { deletedAt: null }, include: labelRelations, orderBy: { id: 'asc' } },
    },
  });
  return organizations
    .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id))
    .map((organization) => ({
      ...toOrganizationLabel(organization),
      plan: organization.plan,
      endpoints: organization.endpoints.map(toEndpointLabel),
    }));
}

/** A page of what `matchOrganizations` gave for the term. Exact matches come first. */
export async function findOrganizations(
  db: Queryable,
  matching: Prisma.Sql,
  term: string,
  page: number,
): Promise<Listing<OrganizationHit>> {
  const found = sql`FROM organizations WHERE id IN (${matching})`;
  const isExact = sql`${folded(sql`${term}::text`)} IN (lower(external_id), ${folded(sql`name`)})`;
  const total = await countRows(db, found);
  return readListing({ total, page, pageSize: PAGE_SIZE }, async ({ skip, take }) => {
    const rows = await db.$queryRaw<{ id: number }[]>`
      SELECT id ${found} ORDER BY ${isExact} DESC, name, id OFFSET ${skip} LIMIT ${take}`;
    return readHits(
      db,
      rows.map((row) => row.id),
    );
  });
}
