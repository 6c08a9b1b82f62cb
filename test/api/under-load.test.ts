import { once } from 'node:events';
import { request } from 'node:http';
import type pg from 'pg';
import { describe, expect, test } from 'vitest';
import { withConnection } from '@/lib/platform/database/with-connection';
import { WaitLimit } from '@/lib/platform/wait-limit';
import { publishEvent } from '@/lib/publishing/publish-events';
import { ByteBudget } from '@/server/http/byte-budget';
import { expectProblem, markEvent, sharedApi } from './fixture';

const { world, api, addCustomer } = sharedApi();

const publish = (org: string) => api.kennmarq.post('/events', markEvent(org));
const publishBulk = (orgs: string[]) =>
  api.kennmarq.post('/events/bulk', { events: orgs.map((org) => markEvent(org)) });
const countEvents = ({ id }: { id: number }) =>
  world.ctx.db.event.count({ where: { organizationId: id } });

/** Runs `meanwhile` while another transaction holds the locks that the statements take. */
function whileHeld<Result>(sql: string, meanwhile: (holder: pg.Client) => Promise<Result>) {
  return withConnection(world.ctx.config.databaseUrl, async (holder) => {
    await holder.query(`BEGIN; ${sql}`);
    return meanwhile(holder);
  });
}

async function untilSomeoneWaits(holder: pg.Client) {
  const waiting = `
    SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`;
  await expect.poll(async () => (await holder.query(waiting)).rowCount).toBeGreaterThan(0);
}

describe('a row that another transaction holds', () => {
  test('gets its own publishes a 503, and lets all others through', async () => {
    const [free, held] = [await addCustomer(), await addCustomer()];
    const summarized = await world.addOrganization('korzen');
    const endpoint = await world.addEndpoint(summarized, { mode: 'summary', summary_minutes: 60 });
    const decision = {
      organization: summarized.externalId,
      type: 'bot',
      data: { request_id: 'r', class: 'bot' },
    };
    const locks = `
      SELECT FROM organizations WHERE id = ${held.organization.id} FOR UPDATE;
      SELECT FROM endpoints WHERE id = '${endpoint.id}' FOR UPDATE`;

    await whileHeld(locks, async () => {
      let hasAnswer = false;
      const stuck = [
        publish(held.org),
        publishBulk([free.org, held.org]),
        publishBulk([...Array(200).fill(free.org), held.org]),
        api.korzen.post('/events', decision),
      ].map((answering) => answering.finally(() => (hasAnswer = true)));

      for (let round = 0; round < 3; round += 1) expect((await publish(free.org)).status).toBe(202);
      expect((await publishBulk(Array(200).fill(free.org))).status).toBe(200);
      expect(hasAnswer).toBe(false);

      for (const answer of await Promise.all(stuck)) {
        expectProblem(answer, 503, 'unavailable');
        expect(answer.headers.get('retry-after')).toBe('2');
      }
    });

    expect((await publish(held.org)).status).toBe(202);
    expect((await api.korzen.post('/events', decision)).status).toBe(202);
    const organizations = [free.organization, held.organization, summarized];
    expect(await Promise.all(organizations.map(countEvents))).toEqual([203, 1, 1]);
  });

  test('is waited for, and the publish sees what its holder did', async () => {
    const { organization, org, endpoint } = await addCustomer();
    const pause = `
      SELECT FROM organizations WHERE id = ${organization.id} FOR NO KEY UPDATE;
      UPDATE endpoints SET paused_at = now() WHERE id = '${endpoint.id}'`;

    const { json } = await whileHeld(pause, async (holder) => {
      const publishing = publish(org);
      await untilSomeoneWaits(holder);
      await holder.query('COMMIT');
      return publishing;
    });
    const { outcomes } = (await api.kennmarq.get(`/events/${json.id}`)).json;
    expect(outcomes).toMatchObject([{ outcome: 'paused' }]);
  });
});

describe('a publish that nobody awaits is dropped', () => {
  test('when its client has left', async () => {
    const { organization, org } = await addCustomer();
    await whileHeld(
      `SELECT FROM organizations WHERE id = ${organization.id} FOR UPDATE`,
      async (holder) => {
        const headers = { authorization: `Bearer ${api.kennmarq.token}` };
        const leaving = request(`${api.url}/api/v1/events`, { method: 'POST', headers });
        leaving.end(JSON.stringify(markEvent(org)));
        await untilSomeoneWaits(holder);
        await once(leaving.destroy(), 'error');
        // By the time of this answer, the server has seen the other connection close.
        await api.kennmarq.get('/organizations');
      },
    );

    expect((await publish(org)).status).toBe(202);
    expect(await countEvents(organization)).toBe(1);
  });

  test('when it has had its 503 from a database that did not answer', async () => {
    const { organization, org } = await addCustomer();
    const waitLimit = new WaitLimit(100);
    const body = JSON.stringify(markEvent(org));

    const { publishing } = await whileHeld('LOCK TABLE organizations', async () => {
      const publishing = publishEvent(world.ctx, world.key('kennmarq'), body, { waitLimit });
      await expect(waitLimit.wait(publishing)).rejects.toMatchObject({ code: 'unavailable' });
      return { publishing };
    });
    await expect(publishing).rejects.toMatchObject({ code: 'unavailable' });
    expect(await countEvents(organization)).toBe(0);
  });
});

test.each([
  ['an event', '/events', (org: string) => markEvent(org)],
  ['a faulty event', '/events', () => markEvent('nobody', { type: 'revoked' })],
  ['an empty bulk', '/events/bulk', () => ({ events: [] })],
  ['what is not UTF-8', '/events', () => Buffer.from([0xff])],
])(
  'a key that has just published, and is then revoked, gets 401 for %s',
  async (_name, path, bodyFor) => {
    const organization = await world.addOrganization('kennmarq');
    const client = await api.client('kennmarq', 'live', 'publish');
    expect((await client.post('/events', markEvent(organization.externalId))).status).toBe(202);
    await world.ctx.db.apiKey.deleteMany({ where: { role: 'publish' } });

    expectProblem(await client.post(path, bodyFor(organization.externalId)), 401, 'unauthorized');
    expect(await countEvents(organization)).toBe(1);
    expect(await world.ctx.db.refusedPublish.count()).toBe(0);
  },
);

test('room for bodies goes to the small at once, and to the large in turn or not at all', async () => {
  const budget = new ByteBudget(100);
  const served: string[] = [];
  const take = (name: string, bytes: number, limit = new WaitLimit(5000)) =>
    budget.take(bytes, limit).then(() => served.push(name));

  await take('first', 40);
  const waiting = Promise.allSettled([
    take('gone', 40, new WaitLimit(5000, () => true)),
    take('second', 40),
  ]);
  await take('small', 5);
  await expect(take('late', 40, new WaitLimit(10))).rejects.toMatchObject({ code: 'unavailable' });
  budget.giveBack(40);
  await waiting;
  expect(served).toEqual(['first', 'small', 'second']);
});

test('statements that travel together all fail with the first error, and commit nothing', async () => {
  const { organization } = await addCustomer();
  let errors: unknown[] = [];
  const failing = world.ctx.prepared.$transaction(async (tx) => {
    const results = await Promise.allSettled([
      tx.$executeRaw`DELETE FROM organizations WHERE id = ${organization.id}`,
      tx.$executeRaw`SELECT 1 / 0`,
      tx.$executeRaw`SELECT 1`,
    ]);
    errors = results.map((result) => result.status === 'rejected' && result.reason.code);
  });

  await expect(failing).rejects.toThrow('rolled back');
  expect(errors).toEqual([false, '22012', '22012']);
  expect(await world.ctx.db.organization.count({ where: { id: organization.id } })).toBe(1);
});
