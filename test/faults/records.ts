// What Postbode says once a drill is over. The whole of it is read by SQL, in a few large groups,
// and a page of each organization's events through the API.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { inject } from 'vitest';
import { outcomeOf, withdrawnOutcomeOf } from '@/lib/delivery/outcome';
import { withConnection } from '@/lib/platform/database/with-connection';
import { organizations } from './customers';
import { ANY_WRONG_TEXT, numberOf } from './events';
import type { Incident } from './on-call';
import type { DrillEndpoint } from './receiving';
import type { Site } from './site';

/** An erased event has lost its reference, so $1 has those numbers by id. */
const NUMBER_SQL = `coalesce(substr(event.refs[1], length('ref-') + 1), $1::jsonb ->> event.id)::int`;

const eventsSql = `
  SELECT organizations.external_id AS organization,
    date_trunc('hour', received_at, 'UTC')::text AS hour,
    json_agg(event.id) AS ids, json_agg(${NUMBER_SQL}) AS numbers
  FROM events event JOIN organizations ON organizations.id = organization_id
  GROUP BY 1, 2`;

const outcomesSql = `
  SELECT outcome.endpoint_id AS "endpointId", decision, status, cancel_reason AS "cancelReason",
    is_repeat AS "isRepeat", event.id IN (SELECT event_id FROM withdrawals) AS "isWithdrawn",
    json_agg(${NUMBER_SQL}) AS numbers
  FROM outcomes outcome
  JOIN events event ON event.id = outcome.event_id
  LEFT JOIN deliveries delivery ON delivery.id = delivery_id
  GROUP BY 1, 2, 3, 4, 5, 6`;

const failedAttemptsSql = `
  SELECT endpoint_id AS "endpointId", coalesce(event_id, id::text) AS id,
    count(*)::int AS count, string_agg(cause, ' ') AS causes
  FROM attempts JOIN deliveries ON id = delivery_id
  WHERE cause IS NOT NULL GROUP BY 1, 2`;

function readLarge(site: Site, sql: string, values: unknown[] = []) {
  return withConnection(site.postgres.url, async (client) => {
    await client.query("SET work_mem = '256MB'; SET jit = off");
    return (await client.query(sql, values)).rows;
  });
}

/** The texts of wrong events that are anywhere in the database. */
async function searchDump(site: Site) {
  const dump = spawn(join(inject('postgres').binDir, 'pg_dump'), [site.postgres.url], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const texts = new Set<string>();
  createInterface(dump.stdout).on('line', (line) => {
    for (const text of line.match(ANY_WRONG_TEXT) ?? []) texts.add(text);
  });
  const [code] = await once(dump, 'close');
  if (code !== 0) throw new Error(`pg_dump exited with ${code}.`);
  return texts;
}

export async function readRecords(site: Site, endpoints: DrillEndpoint[], incidents: Incident[]) {
  const erased = incidents.flatMap(({ action, events }) => (action === 'erase' ? events : []));
  const erasedNumbers = Object.fromEntries(erased.map(({ id, number }) => [id, number]));

  await site.sql('ANALYZE');
  const [storedEvents, outcomeGroups, failedAttempts, operations, dumpedTexts] = await Promise.all([
    readLarge(site, eventsSql, [erasedNumbers]),
    readLarge(site, outcomesSql, [erasedNumbers]),
    readLarge(site, failedAttemptsSql),
    site.sql('SELECT id, kind, status, total, done FROM operations'),
    searchDump(site),
  ]);

  /** By endpoint, and then by the event's number. */
  const outcomes = new Map(endpoints.map(({ id }) => [id, new Map<number, string>()]));
  for (const { endpointId, decision, numbers, isWithdrawn, ...delivery } of outcomeGroups) {
    const stored = outcomeOf(decision, delivery.status === null ? null : delivery);
    const outcome = isWithdrawn ? withdrawnOutcomeOf(stored) : stored;
    for (const number of numbers) outcomes.get(endpointId)!.set(number, outcome);
  }

  const pages = await Promise.all(
    organizations.map(({ id }) => site.api('GET', `/events?organization=${id}&limit=200`)),
  );
  const states = await Promise.all(endpoints.map(({ id }) => site.api('GET', `/endpoints/${id}`)));
  return {
    storedEvents,
    outcomes,
    failedAttempts,
    operations,
    dumpedTexts,
    listedEvents: pages
      .flatMap((page) => page.data)
      .map((event) => ({ ...event, number: erasedNumbers[event.id] ?? numberOf(event.data.ref) })),
    states: new Map(states.map((state) => [state.id, state])),
  };
}
