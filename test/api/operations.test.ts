import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { withConnection } from '@/lib/platform/database/with-connection';
import { isReachable } from '@/lib/installation/readiness';
import type { Check } from '@/server/health';
import { startWorkerMonitor } from '@/server/worker-monitor';
import { serveApi } from '../support/api';
import { freshWorld, type World } from '../support/world';
import { expectProblem, idsOf, markEvent } from './fixture';

const metricsToken = 'a-token-for-the-scraper';

async function start(config: { metricsToken: string | null } = { metricsToken }) {
  const world = await freshWorld({ config });
  const api = await serveApi(world.ctx, () => isReachable(world.ctx));
  onTestFinished(api.stop);
  return { world, api };
}

function scrape(url: string, token = metricsToken) {
  return fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
}

const metricLines = async (url: string) => (await (await scrape(url)).text()).split('\n');
const statusOf = async (url: string) => (await fetch(url)).status;

/** Ends every session on the world's database, and lets no new one in, or opens it again. */
async function setDatabaseOpen(world: World, isOpen: boolean) {
  const name = new URL(world.ctx.config.databaseUrl).pathname.slice(1);
  await withConnection(inject('postgres').url, async (client) => {
    await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS ${isOpen}`);
    if (isOpen) return;
    const sessions = 'FROM pg_stat_activity WHERE datname = $1';
    await client.query(`SELECT pg_terminate_backend(pid, 20000) ${sessions}`, [name]);
  });
}

test('while the database is away calls get 503, and afterwards they work again', async () => {
  const { world, api } = await start();
  const client = await api.client('kennmarq');
  const event = markEvent((await world.addOrganization('kennmarq')).externalId);
  expect(await statusOf(`${api.url}/readyz`)).toBe(200);

  await setDatabaseOpen(world, false);
  for (const answer of [
    await client.post('/events', event),
    await client.post('/events/bulk', { events: [event] }),
    await client.get('/events'),
    await client.post('/mcp', {}),
  ]) {
    expectProblem(answer, 503, 'unavailable');
    expect(answer.headers.get('retry-after')).toMatch(/^\d+$/);
  }
  expect(await statusOf(`${api.url}/healthz`)).toBe(200);
  expect(await statusOf(`${api.url}/readyz`)).toBe(503);
  expect(await metricLines(api.url)).toContain('postbode_oldest_due_delivery_age_seconds Nan');

  await setDatabaseOpen(world, true);
  const { json } = await client.post('/events', event);
  expect(idsOf(await client.get('/events'))).toEqual([json.id]);
  expect(await statusOf(`${api.url}/readyz`)).toBe(200);
});

test('a publish whose connection breaks in mid-transaction gets 503', async () => {
  const { world, api } = await start();
  const client = await api.client('kennmarq');
  const event = markEvent((await world.addOrganization('kennmarq')).externalId);

  await withConnection(world.ctx.config.databaseUrl, async (blocker) => {
    await blocker.query('BEGIN; LOCK TABLE events');
    const publishing = client.post('/events', event);
    const endBlocked = `
      SELECT pg_terminate_backend(pid) FROM pg_locks
      WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`;
    await expect
      .poll(async () => (await blocker.query(endBlocked)).rowCount, { timeout: 30_000 })
      .toBe(1);
    expectProblem(await publishing, 503, 'unavailable');
  });
  expect(idsOf(await client.get('/events'))).toEqual([]);
});

describe('/metrics', () => {
  test('is for its own token alone', async () => {
    const { api } = await start();
    const { token: adminKey } = await api.client('korzen');
    expect(await statusOf(`${api.url}/metrics`)).toBe(401);
    expect((await scrape(api.url, adminKey)).status).toBe(401);
    expect((await scrape(api.url)).headers.get('content-type')).toContain('text/plain');
  });

  test('is off without a token', async () => {
    const { api } = await start({ metricsToken: null });
    expect((await scrape(api.url, '')).status).toBe(404);
  });

  test('counts events, drops and attempts, and tells how long work has waited', async () => {
    const { world, api } = await start();
    const trial = await world.addOrganization('korzen', { plan: 'trial' });
    await world.addEndpoint(trial, { mode: 'batch' });
    const standard = await world.addOrganization('kennmarq');
    (await world.addEndpoint(standard)).receiver.respond = () => 500;

    await world.publish(standard);
    world.clock.advance(7);
    expect(await metricLines(api.url)).toContain('postbode_oldest_due_delivery_age_seconds 7');

    await world.publishMany(trial, 1003);
    await world.work(2);
    const lines = await metricLines(api.url);
    for (const line of [
      'postbode_events_accepted_total{product="korzen"} 1003',
      'postbode_events_accepted_total{product="kennmarq"} 1',
      'postbode_events_dropped_total{reason="over_quota"} 3',
      'postbode_attempts_total{result="success"} 10',
      'postbode_attempts_total{result="status"} 1',
      'postbode_attempt_duration_seconds_count 11',
      'postbode_delivery_latency_seconds_bucket{le="5"} 10',
      'postbode_delivery_latency_seconds_bucket{le="10"} 11',
      'postbode_oldest_due_delivery_age_seconds 0',
    ]) {
      expect(lines).toContain(line);
    }
  });
});

test("a worker's monitor serves its health and its metrics, and no API", async () => {
  const world = await freshWorld({ config: { metricsToken } });
  let check: Check = () => true;
  const monitor = await startWorkerMonitor(world.ctx, { port: 0, isHealthy: () => check() });
  onTestFinished(monitor.stop);
  const url = `http://${world.ctx.config.host}:${monitor.port}`;

  expect(await statusOf(`${url}/healthz`)).toBe(200);
  check = () => false;
  expect(await statusOf(`${url}/healthz`)).toBe(503);
  check = () => Promise.reject(new Error('The check broke.'));
  expect(await statusOf(`${url}/healthz`)).toBe(503);

  expect(await statusOf(`${url}/metrics`)).toBe(401);
  expect(await metricLines(url)).toContain('# TYPE postbode_attempts_total counter');
  expect(await statusOf(`${url}/api/v1/events`)).toBe(404);
});
