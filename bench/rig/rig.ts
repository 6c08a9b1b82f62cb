// What all measures share: one PostgreSQL with durable commits, one receiver, and the unit of time.
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import type { BareOrder, BareTiming } from '../references/bare-process';
import { startHelperProcess } from './helper-process';
import type { Options } from './options';
import { startReceiver, type Receiver } from './receiver';
import { describeServer, runSql } from './sql';

/** The most hosts that a measure needs. */
const HOSTS = 3000;
/** Fewer than the least would not give a steady unit, however small the scale. */
const BARE_POSTS = { full: 8000, least: 3000 };

export interface Rig extends Options {
  receiver: Receiver;
  postgres: { version: string; pid: number };
  /** A count or a duration at the scale of this run. */
  scaled(full: number): number;
  /** Lends a migrated database, or a copy of another, and drops it afterwards. */
  withDatabase<Result>(use: (url: string) => Promise<Result>, original?: string): Promise<Result>;
  /** The processor time of a bare POST on a kept connection, in microseconds. */
  timePost(): Promise<number>;
  /** Times bare POSTs that each make a new connection. */
  timeHandshakes(count: number): Promise<BareTiming>;
  /** Writes out what set-up has left in memory, so that no measure pays for it. */
  settle(): Promise<void>;
  stop(): Promise<void>;
}

export async function startRig(options: Options): Promise<Rig> {
  const scaled = (full: number): number => Math.ceil(full * options.scale);
  const receiver = await startReceiver(scaled(HOSTS), options.certificate, options.authority);

  const bare = await startHelperProcess('bench/references/bare-process.ts', options.authority);
  const address = { url: `${receiver.origins[0]}/bare`, secret: randomBytes(32).toString('hex') };
  await receiver.register([address]);
  const timeBare = (count: number, isNew: boolean): Promise<BareTiming> =>
    bare.ask({ ...address, count, isNew } satisfies BareOrder);
  const barePosts = Math.max(BARE_POSTS.least, scaled(BARE_POSTS.full));
  // The first POSTs of a process are slow, as its code is not compiled yet.
  await timeBare(barePosts, false);

  const folder = await mkdtemp(join(tmpdir(), 'postbode-bench-'));
  const postgres = await startPrivatePostgres(folder);
  const run = (sql: string): Promise<void> => runSql(postgres.url, sql);
  async function stop(): Promise<void> {
    await Promise.all([bare.stop(), receiver.stop(), postgres.stop()]);
    await rm(folder, { recursive: true });
  }

  const emptyUrl = new URL('empty', postgres.url).href;
  try {
    await run('CREATE DATABASE empty');
    await migrate(emptyUrl);
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    ...options,
    receiver,
    postgres: await describeServer(postgres.url),
    scaled,
    async withDatabase(use, original = emptyUrl) {
      const name = `bench_${randomUUID().slice(0, 8)}`;
      await run(`CREATE DATABASE ${name} TEMPLATE ${new URL(original).pathname.slice(1)}`);
      try {
        return await use(new URL(name, postgres.url).href);
      } finally {
        await run(`DROP DATABASE ${name} WITH (FORCE)`);
      }
    },
    timePost: async () => (await timeBare(barePosts, false)).micros,
    timeHandshakes: (count) => timeBare(count, true),
    async settle() {
      await run('CHECKPOINT');
      await receiver.reset();
    },
    stop,
  };
}
