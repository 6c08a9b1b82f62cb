import type { Environment } from '@/lib/values/vocabulary';
import type { RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';

export interface Keyed {
  organizationId: number;
  environment: Environment;
  idempotencyKey: string | null;
}

/** Which idempotency keys have an event already. True only under the organizations' locks. */
export class KnownKeys {
  private readonly eventIds = new Map<string, string>();

  static async read(tx: RawSql, events: readonly Keyed[]): Promise<KnownKeys> {
    const known = new KnownKeys();
    const keyed = events.filter((event) => event.idempotencyKey !== null);
    if (keyed.length === 0) return known;

    const wanted = jsonRows(keyed, {
      organizationId: 'int',
      environment: 'environment',
      idempotencyKey: 'text',
    });
    const rows = await tx.$queryRaw<(Keyed & { id: string })[]>`
      SELECT "organizationId", wanted.environment::text, "idempotencyKey", event.id
      FROM ${wanted} wanted
      CROSS JOIN LATERAL (
        SELECT id FROM events
        WHERE organization_id = "organizationId" AND environment = wanted.environment
          AND idempotency_key = "idempotencyKey"
        LIMIT 1
      ) event`;
    for (const row of rows) known.add(row, row.id);
    return known;
  }

  eventIdOf(event: Keyed): string | undefined {
    return event.idempotencyKey === null ? undefined : this.eventIds.get(spell(event));
  }

  add(event: Keyed, eventId: string): void {
    if (event.idempotencyKey !== null) this.eventIds.set(spell(event), eventId);
  }
}

function spell({ organizationId, environment, idempotencyKey }: Keyed): string {
  return `${organizationId} ${environment} ${idempotencyKey}`;
}
