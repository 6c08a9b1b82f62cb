// The least that a sender can store: no outcomes, health, quota or statistics, and few indexes.
import { newEventId, newUuid } from '@/lib/values/ids';
import { eventBody } from '@/lib/destinations/json-body';
import { withConnection } from '@/lib/platform/database/with-connection';
import { nthEvent, type Customers } from '../rig/customers';

const schema = `
  CREATE SCHEMA reference;
  SET search_path = reference;
  CREATE TABLE api_keys (token text PRIMARY KEY);
  CREATE TABLE endpoints (id int PRIMARY KEY, organization text, url text, secret text);
  CREATE INDEX ON endpoints (organization);
  CREATE TABLE events (
    id text COLLATE "C" PRIMARY KEY, organization text, type text, body text, refs text[]
  );
  CREATE INDEX ON events USING gin (refs);
  CREATE TABLE deliveries (
    id uuid PRIMARY KEY, endpoint_id int, event_id text COLLATE "C",
    status text DEFAULT 'pending', attempt_count int DEFAULT 0
  );
  CREATE INDEX ON deliveries (endpoint_id, status, id);
  CREATE TABLE attempts (
    delivery_id uuid, number int, at timestamptz, duration_ms int, status int, response text,
    PRIMARY KEY (delivery_id, number)
  )`;

export function bodyOf(id: string, type: string, data: string, at: Date): string {
  return eventBody({ kind: 'event', livemode: true, event: { id, type, at, data } });
}

/** Makes the tables with `count` pending deliveries, and returns their ids. */
export function fillTables(url: string, customers: Customers, count: number): Promise<string[]> {
  const now = new Date();
  const endpoints = customers.endpoints.map((endpoint, id) => ({ id, ...endpoint }));
  const rows = Array.from({ length: count }, (_, index) => {
    const { organization, type, data } = nthEvent(customers, index);
    const event = newEventId(now);
    const body = bodyOf(event, type, JSON.stringify(data), now);
    return {
      id: newUuid(now),
      endpoint: index % endpoints.length,
      event,
      organization,
      type,
      body,
    };
  });

  return withConnection(url, async (client) => {
    await client.query(schema);
    await client.query('INSERT INTO api_keys VALUES ($1)', [customers.token]);
    await client.query(
      'INSERT INTO endpoints SELECT * FROM json_populate_recordset(NULL::endpoints, $1)',
      [JSON.stringify(endpoints)],
    );
    await client.query(
      `WITH item AS (
         SELECT * FROM json_to_recordset($1)
           AS item(id uuid, endpoint int, event text, organization text, type text, body text)
       ),
       stored AS (INSERT INTO events SELECT event, organization, type, body FROM item)
       INSERT INTO deliveries SELECT id, endpoint, event FROM item`,
      [JSON.stringify(rows)],
    );
    return rows.map(({ id }) => id);
  });
}
