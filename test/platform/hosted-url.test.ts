import { describe, expect, it, onTestFinished } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import type { Context } from '@/lib/context';
import { changeSecret } from '@/lib/installation/change-secret';
import { checkSecret } from '@/lib/installation/readiness';
import { readDatabaseUrl } from '@/lib/platform/database/database-url';
import { lockByName } from '@/lib/platform/database/named-lock';
import { migrate } from '@/lib/platform/migrations/migrate';
import { closeContext, createContext } from '@/lib/runtime';
import { createTestDatabase, runSql } from '../support/database';
import { startPgBouncer } from '../support/database-proxy';
import { freshWorld } from '../support/world';
import { PATIENCE, startSending } from './hosted';

async function database(options?: { empty: boolean }) {
  const { url, drop } = await createTestDatabase(options);
  onTestFinished(drop);
  return url;
}

describe('?options=', () => {
  it('becomes settings, apart from what is meant for a router', () => {
    const options = String.raw`-c work_mem=8MB endpoint=ep-1 --lock-timeout=2s -cx.y=a\ b`;
    const address = readDatabaseUrl(`postgres://db/x?options=${encodeURIComponent(options)}`);
    expect(address.settings).toEqual({ work_mem: '8MB', lock_timeout: '2s', 'x.y': 'a b' });
    expect(address.client.options).toBe('endpoint=ep-1');
  });

  it('names the schema by its search path', () => {
    const url = 'postgres://db/x?options=-csearch_path%3Dhooks,public';
    expect(readDatabaseUrl(url).schema).toBe('hooks');
  });
});

describe('through PgBouncer', () => {
  it('migrates and sends in session mode, with right times on a server in another zone', async () => {
    const direct = await database({ empty: true });
    const name = new URL(direct).pathname.slice(1);
    await runSql(direct, `ALTER DATABASE ${name} SET timezone = 'Europe/Amsterdam'`);
    await runSql(direct, `ALTER DATABASE ${name} SET datestyle = 'SQL, DMY'`);
    const options = encodeURIComponent('-c work_mem=7MB -c TimeZone=Asia/Tokyo');
    const databaseUrl = `${await startPgBouncer(direct, 'session')}?options=${options}`;
    await migrate(databaseUrl);

    const { ctx, publish, expectToArrive } = await startSending({ databaseUrl });
    await expectToArrive(await publish());

    const createdAt = new Date('2027-07-02T12:00:00Z');
    await ctx.db.organization.updateMany({ data: { createdAt } });
    const stored = 'SELECT extract(epoch FROM created_at)::int AS seconds FROM organizations';
    expect(await runSql(direct, stored)).toEqual([{ seconds: createdAt.getTime() / 1000 }]);
    for (const client of [ctx.db, ctx.prepared]) {
      const rows = await client.$queryRaw`
        SELECT created_at, current_setting('work_mem') AS memory FROM organizations`;
      expect(rows).toEqual([{ created_at: createdAt, memory: '7MB' }]);
    }
  });

  it('refuses transaction mode with the way out, and changes nothing', async () => {
    const direct = await database({ empty: true });
    const pooled = await startPgBouncer(direct, 'transaction');
    await expect(migrate(pooled)).rejects.toThrow(/transaction mode.*pool_mode = session/);
    expect(await runSql(direct, `SELECT FROM pg_stat_user_tables`)).toEqual([]);
  });
});

describe('two installations in one database', () => {
  async function hear(ctx: Context) {
    const heard: string[] = [];
    const stop = new AbortController();
    const handlers = { [ctx.channel('news')]: (text: string) => heard.push(text) };
    await new Promise<void>((onConnect) => {
      const listening = ctx.listen({ handlers, onConnect }, stop.signal);
      onTestFinished(() => (stop.abort(), listening));
    });
    return heard;
  }

  it('share no table, lock or notification', async () => {
    const url = await database({ empty: true });
    const urls = [`${url}?schema=one`, `${url}?schema=Other-One`] as const;
    await Promise.all(urls.map((own) => migrate(own)));
    const one = await startSending({ databaseUrl: urls[0] });
    const other = await startSending({ databaseUrl: urls[1] });

    await one.expectToArrive(await one.publish());
    await other.expectToArrive(await other.publish());
    expect([await one.ctx.db.event.count(), await other.ctx.db.event.count()]).toEqual([1, 1]);
    const schemas =
      'SELECT DISTINCT schemaname COLLATE "C" AS name FROM pg_stat_user_tables ORDER BY 1';
    expect(await runSql(url, schemas)).toEqual([{ name: 'Other-One' }, { name: 'one' }]);

    await one.ctx.db.$transaction(async (held) => {
      await lockByName(held, 'staff');
      await other.ctx.db.$transaction((tx) => lockByName(tx, 'staff'));
    });

    const heard = await hear(other.ctx);
    await one.ctx.db.$executeRaw`SELECT pg_notify(${one.ctx.channel('news')}, 'foreign')`;
    await other.ctx.db.$executeRaw`SELECT pg_notify(${other.ctx.channel('news')}, 'own')`;
    await expect.poll(() => heard, PATIENCE).toEqual(['own']);
  });

  it('let the secret change unless a process of the same one runs, under whatever name', async () => {
    const url = await database({ empty: true });
    await migrate(`${url}?schema=one`);
    await migrate(`${url}?schema=two`);
    const config = { databaseUrl: `${url}?schema=one&application_name=hooks` };
    const running = await freshWorld({ config });
    await running.ctx.db.organization.count();
    const stopped = createContext(
      { ...running.ctx.config, databaseUrl: `${url}?schema=two` },
      'cli',
    );
    await checkSecret(stopped);
    await closeContext(stopped);

    async function change(databaseUrl: string) {
      const ctx = createContext({ ...running.ctx.config, databaseUrl }, 'cli');
      return changeSecret(ctx, systemActor, 'x'.repeat(32)).finally(() => closeContext(ctx));
    }
    await expect(change(config.databaseUrl)).rejects.toThrow('Stop all its processes first');
    await expect(change(`${url}?schema=two`)).resolves.toBe(1);
  });
});
