import { isSameJson } from '@/lib/values/exact-json';
import { Refusal } from '@/lib/values/refusal';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { ERASED_DATA, withdrawalCountSql } from '@/lib/delivery';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { organizationIdSql } from './read-intakes';

export interface Keyed {
  organizationId: number;
  environment: Environment;
  idempotencyKey: string | null;
}

type WantedKey = OrganizationRef & Omit<Keyed, 'organizationId'>;

interface Content {
  type: string;
  data: string;
  /** Sorted. */
  channels: string[];
  orderingKey: string | null;
}

/** The event that first came with a key. */
type FirstEvent = Content & { id: string };

const ERASED_KEY = /^erased:[0-9a-f]{64}$/;

export function isErasedKey(key: string | null): boolean {
  return key !== null && ERASED_KEY.test(key);
}

/** A key may hold personal data. Once it is erased, its digest still tells a repeat. */
export function erasedKeySql(key: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    CASE WHEN ${key} ~ ${ERASED_KEY.source} THEN ${key}
    ELSE 'erased:' || encode(sha256(convert_to(${key}, 'UTF8')), 'hex') END`;
}

function firstEventSql(key: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT id, organization_id, type, data, channels, ordering_key FROM events
    WHERE organization_id = ${organizationIdSql} AND environment = wanted.environment
      AND idempotency_key = ${key}`;
}

/** Which idempotency keys have an event already. True only under the organizations' locks. */
export class KnownKeys {
  private readonly firstEvents = new Map<string, FirstEvent>();

  static async read(tx: RawSql, events: readonly WantedKey[]): Promise<KnownKeys> {
    const known = new KnownKeys();
    const keyed = events.filter((event) => event.idempotencyKey !== null);
    if (keyed.length === 0) return known;

    const wanted = jsonRows(keyed, {
      productId: 'text',
      externalId: 'text',
      environment: 'environment',
      idempotencyKey: 'text',
    });
    const rows = await tx.$queryRaw<(Keyed & FirstEvent)[]>`
      SELECT event.organization_id AS "organizationId", wanted.environment::text, "idempotencyKey",
             event.id, event.type, event.data, event.channels, event.ordering_key AS "orderingKey"
      FROM ${wanted} wanted
      CROSS JOIN LATERAL (
        ${firstEventSql(Prisma.sql`"idempotencyKey"`)}
        UNION ALL
        ${firstEventSql(erasedKeySql(Prisma.sql`"idempotencyKey"`))} AND ${withdrawalCountSql} > 0
        LIMIT 1
      ) event`;
    for (const row of rows) known.add(row, row);
    return known;
  }

  /** The first id for a repeat, a refusal if the key was used for another event, or nothing. */
  answerRepeat(
    key: Keyed,
    { type, data, channels, orderingKey }: Content,
  ): string | Refusal | undefined {
    const first = key.idempotencyKey === null ? undefined : this.firstEvents.get(spell(key));
    if (first === undefined) return undefined;
    if (first.type !== type) return conflictWith(first, 'another type');
    if (first.data === ERASED_DATA) return first.id;
    if (first.channels.join() !== channels.join()) return conflictWith(first, 'other channels');
    if (first.orderingKey !== orderingKey && !isErasedKey(first.orderingKey)) {
      return conflictWith(first, 'another ordering_key');
    }
    return isSameJson(first.data, data) ? first.id : conflictWith(first, 'other data');
  }

  add(key: Keyed, event: FirstEvent): void {
    if (key.idempotencyKey !== null) this.firstEvents.set(spell(key), event);
  }
}

function conflictWith(first: FirstEvent, difference: string): Refusal {
  const message = `idempotency_key: was used for ${first.id}, which has ${difference}. Give each event a key of its own.`;
  return new Refusal('idempotency_conflict', message, {
    field: 'idempotency_key',
    values: { eventId: first.id },
  });
}

function spell({ organizationId, environment, idempotencyKey }: Keyed): string {
  return `${organizationId} ${environment} ${idempotencyKey}`;
}
