// The usual publish call: look up the key, check the event as Postbode does, and commit one
// transaction with the event, its deliveries and their jobs.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { readSettings } from '@/lib/config';
import { newEventId, newUuid } from '@/lib/values/ids';
import { productById } from '@/lib/catalog/product';
import { checkEvent } from '@/lib/publishing/publish-input';
import { readDocument } from '@/lib/publishing/read-request';
import { loadProducts } from '@/lib/catalog/load-products';
import { bearerToken } from '@/server/http/request';
import { answerQuestions } from '../rig/answer-questions';
import { BOSS_SCHEMA, QUEUE } from './queues';
import { bodyOf } from './tables';

const product = productById(loadProducts(readSettings({}).productsDir), 'kennmarq');

const findKey = { name: 'key', text: 'SELECT FROM reference.api_keys WHERE token = $1' };

/** One prepared statement, which saves the round trips of BEGIN and COMMIT, and of pg-boss's `send`. */
const store = {
  name: 'store',
  text: `
    WITH event AS (INSERT INTO reference.events VALUES ($1, $2, $3, $4, $5)),
    delivery AS (
      INSERT INTO reference.deliveries
      SELECT $6, id, $1 FROM reference.endpoints WHERE organization = $2 RETURNING id
    )
    INSERT INTO ${BOSS_SCHEMA}.job_common (name, data)
    SELECT '${QUEUE}', jsonb_build_object('id', id) FROM delivery`,
};

async function publish(pool: pg.Pool, request: IncomingMessage): Promise<string> {
  const { rowCount } = await pool.query({ ...findKey, values: [bearerToken(request)] });
  if (rowCount === 0) throw new Error('The key is unknown.');

  const now = new Date();
  const document = readDocument(await text(request));
  const { organization, type, data, refs } = checkEvent(product, document, now);
  const id = newEventId(now);
  const values = [id, organization, type, bodyOf(id, type, data, now), refs, newUuid(now)];
  await pool.query({ ...store, values });
  return id;
}

answerQuestions(async ({ databaseUrl }: { databaseUrl: string }) => {
  const pool = new pg.Pool({
    connectionString: databaseUrl,
    max: 32,
  });
  const server = createServer((request, response) => {
    void publish(pool, request).then((id) => response.writeHead(202).end(JSON.stringify({ id })));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
});
