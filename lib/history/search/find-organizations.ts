import type { Actor } from '@/lib/access/actor';
import type { EndpointLabel, OrganizationLabel } from '../history';
import { can } from '@/lib/access/permissions';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { labelRelations, toEndpointLabel, toOrganizationLabel } from '../read-labels';
import { visibleOrganizationIds } from '../visible-rows';

const SHOWN = 20;

export interface OrganizationHit extends OrganizationLabel {
  plan: string;
  endpoints: EndpointLabel[];
}

/** Without case or accents. The accents go first, as under the C locale `lower` knows only ASCII. */
function folded(text: Prisma.Sql): Prisma.Sql {
  const accents = '[\u0300-\u036f]';
  return Prisma.sql`lower(regexp_replace(normalize(${text}, NFD), ${accents}, '', 'g'))`;
}

async function idsByNameOrId(db: Queryable, actor: Actor, term: string): Promise<number[]> {
  const name = folded(Prisma.sql`name`);
  const sought = folded(Prisma.sql`${term}::text`);
  const rows = await db.$queryRaw<{ id: number }[]>`
    SELECT id FROM organizations
    WHERE id IN (${visibleOrganizationIds(actor)}) AND ${sought} <> ''
      AND (lower(external_id) = ${sought} OR strpos(${name}, ${sought}) > 0)
    ORDER BY ${sought} IN (lower(external_id), ${name}) DESC, name, id
    LIMIT ${SHOWN}`;
  return rows.map((row) => row.id);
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

/** By id, by part of the name, or by a member's address. Exact matches come first. */
export async function findOrganizations(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<OrganizationHit[]> {
  const found = await Promise.all([idsByMember(db, actor, term), idsByNameOrId(db, actor, term)]);
  const ids = found.flat().slice(0, SHOWN);
  if (ids.length === 0) return [];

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
