// What Postbode says once a drill is over. The whole of it is read by SQL, in a few large groups,
// and a page of each organization's events through the API.
import { outcomeOf } from '@/lib/delivery/outcome';
import { withConnection } from '@/lib/platform/database/with-connection';
import { organizations, type DrillEndpoint } from './customers';
import type { Site } from './site';

const NUMBER_SQL = `substr(event.refs[1], length('ref-') + 1)::int`;

const eventsSql = `
  SELECT external_id AS organization, date_trunc('hour', received_at, 'UTC')::text AS hour,
    json_agg(event.id) AS ids, json_agg(${NUMBER_SQL}) AS numbers
  FROM events event JOIN organizations ON organizations.id = organization_id
  GROUP BY 1, 2`;

const outcomesSql = `
  SELECT outcome.endpoint_id AS "endpointId", decision, status, cancel_reason AS "cancelReason",
    is_repeat AS "isRepeat", json_agg(${NUMBER_SQL}) AS numbers
  FROM outcomes outcome
  JOIN events event ON event.id = outcome.event_id
  LEFT JOIN deliveries delivery ON delivery.id = delivery_id
  GROUP BY 1, 2, 3, 4, 5`;

const failedAttemptsSql = `
  SELECT endpoint_id AS "endpointId", coalesce(event_id, id::text) AS id,
    count(*)::int AS count, string_agg(cause, ' ') AS causes
  FROM attempts JOIN deliveries ON id = delivery_id
  WHERE cause IS NOT NULL GROUP BY 1, 2`;

function readLarge(site: Site, sql: string) {
  return withConnection(site.postgres.url, async (client) => {
    await client.query("SET work_mem = '256MB'; SET jit = off");
    return (await client.query(sql)).rows;
  });
}

export async function readRecords(site: Site, endpoints: DrillEndpoint[]) {
  await site.sql('ANALYZE');
  const [storedEvents, outcomeGroups, failedAttempts] = await Promise.all(
    [eventsSql, outcomesSql, failedAttemptsSql].map((sql) => readLarge(site, sql)),
  );

  /** By endpoint, and then by the event's number. */
  const outcomes = new Map(endpoints.map(({ id }) => [id, new Map<number, string>()]));
  for (const { endpointId, decision, numbers, ...delivery } of outcomeGroups) {
    const outcome = outcomeOf(decision, delivery.status === null ? null : delivery);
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
    listedEvents: pages.flatMap((page) => page.data),
    states: new Map(states.map((state) => [state.id, state])),
  };
}
