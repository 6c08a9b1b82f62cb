import { withdrawalCountSql } from '@/lib/delivery';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { Refusal } from '@/lib/values/refusal';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { erasedKeySql } from './idempotency';
import { organizationIdSql } from './read-intakes';

interface Place {
  organizationId: number;
  environment: Environment;
}

type WantedId = OrganizationRef & { environment: Environment; ownId: string | null | undefined };

function spell({ organizationId, environment }: Place, ownId: string): string {
  return `${organizationId} ${environment} ${ownId}`;
}

function ownerSql(ownId: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT organization_id FROM events
    WHERE organization_id = ${organizationIdSql} AND environment = wanted.environment
      AND events.external_id = ${ownId}`;
}

/** Which of the vendor's own ids for events are in use. True only under the organizations' locks. */
export class TakenIds {
  private readonly taken = new Set<string>();

  static async read(tx: RawSql, events: readonly WantedId[]): Promise<TakenIds> {
    const ids = new TakenIds();
    const named = events.filter(({ ownId }) => typeof ownId === 'string');
    if (named.length === 0) return ids;

    const wanted = jsonRows(named, {
      productId: 'text',
      externalId: 'text',
      environment: 'environment',
      ownId: 'text',
    });
    const rows = await tx.$queryRaw<(Place & { ownId: string })[]>`
      SELECT event.organization_id AS "organizationId", wanted.environment::text, "ownId"
      FROM ${wanted} wanted
      CROSS JOIN LATERAL (
        ${ownerSql(Prisma.sql`"ownId"`)}
        UNION ALL
        ${ownerSql(erasedKeySql(Prisma.sql`"ownId"`))} AND ${withdrawalCountSql} > 0
        LIMIT 1
      ) event`;
    for (const row of rows) ids.taken.add(spell(row, row.ownId));
    return ids;
  }

  /** Takes the id for a new event, or refuses it. */
  claim(place: Place, ownId: string | null | undefined): Refusal | undefined {
    if (ownId === null || ownId === undefined) return undefined;
    if (this.taken.has(spell(place, ownId))) {
      // The message is kept in a note, where erasing the other event would not find its id.
      return new Refusal('conflict', 'Another event has this id already.');
    }
    this.taken.add(spell(place, ownId));
    return undefined;
  }
}
