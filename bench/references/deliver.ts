// What the reference senders do for a delivery, with Postbode's own signatures, sender and guard.
// They use the pg driver with prepared statements, and keep each endpoint's keys and target.
import type pg from 'pg';
import { readSettings } from '@/lib/config';
import type { AttemptResult } from '@/lib/destinations/attempt';
import { productById } from '@/lib/catalog/product';
import type { SigningSecret } from '@/lib/destinations/http/secret';
import { signedHeaders } from '@/lib/destinations/http/signature';
import { loadProducts } from '@/lib/catalog/load-products';
import { createSender } from '@/lib/destinations/http/create-sender';
import type { Target } from '@/lib/destinations/http/sender';

export interface Outgoing {
  id: string;
  event_id: string;
  type: string;
  body: string;
  url: string;
  secret: string;
}

export type Send = (delivery: Outgoing) => Promise<AttemptResult>;

export const readAllSql = `
  SELECT delivery.id, event_id, type, body, url, secret
  FROM reference.deliveries delivery
  JOIN reference.events event ON event.id = event_id
  JOIN reference.endpoints endpoint ON endpoint.id = endpoint_id`;

const recordOneSql = `
  WITH done AS (
    UPDATE reference.deliveries SET status = $2, attempt_count = attempt_count + 1
    WHERE id = $1 RETURNING id, attempt_count
  )
  INSERT INTO reference.attempts SELECT id, attempt_count, now(), $3, $4, $5 FROM done`;

const recordSetSql = `
  WITH done AS (
    UPDATE reference.deliveries SET status = result.verdict, attempt_count = attempt_count + 1
    FROM unnest($1::uuid[], $2::text[], $3::int[], $4::int[], $5::text[])
      AS result(delivery_id, verdict, duration_ms, answer, response)
    WHERE id = delivery_id RETURNING id, attempt_count, now(), duration_ms, answer, response
  )
  INSERT INTO reference.attempts SELECT * FROM done`;

export function createSend(origins: string[]): Send {
  const product = productById(loadProducts(readSettings({}).productsDir), 'kennmarq');
  const sender = createSender({ allowedOrigins: new Set(origins) });
  const known = new Map<string, { target: Target; keys: SigningSecret[] }>();

  return ({ event_id: id, type, body: text, url, secret }) => {
    const endpoint = known.get(url) ?? {
      target: sender.target({ url, customHeaders: {}, timeoutMs: product.timeoutSeconds * 1000 }),
      keys: [{ secret, prefixWhenGiven: null, expiresAt: null }],
    };
    known.set(url, endpoint);
    const body = Buffer.from(text);
    const headers = signedHeaders(product, endpoint.keys, { id, type, body, now: new Date() });
    return endpoint.target.post(() => ({ headers, body }), { answers: true });
  };
}

function verdictOf({ cause }: AttemptResult): string {
  return cause === null ? 'delivered' : 'failed';
}

export async function deliverOne(pool: pg.Pool, send: Send, id: string): Promise<void> {
  const text = `${readAllSql} WHERE delivery.id = $1`;
  const { rows } = await pool.query<Outgoing>({ name: 'read', text, values: [id] });
  for (const delivery of rows) {
    const result = await send(delivery);
    const values = [id, verdictOf(result), result.durationMs, result.status, result.response];
    await pool.query({ name: 'record', text: recordOneSql, values });
  }
}

export async function deliverSet(pool: pg.Pool, send: Send, ids: string[]): Promise<void> {
  const text = `${readAllSql} WHERE delivery.id = ANY($1)`;
  const { rows } = await pool.query<Outgoing>({ name: 'read set', text, values: [ids] });
  const results = await Promise.all(rows.map(send));
  const values = [
    rows.map(({ id }) => id),
    results.map(verdictOf),
    results.map(({ durationMs }) => durationMs),
    results.map(({ status }) => status),
    results.map(({ response }) => response),
  ];
  await pool.query({ name: 'record set', text: recordSetSql, values });
}
