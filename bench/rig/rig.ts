// What all measures share: one PostgreSQL with durable commits, and one receiver.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { withConnection } from '@/lib/platform/database/with-connection';
import { startReceiver, type Receiver } from './receiver';

export interface Rig {
  receiver: Receiver;
  serverUrl: string;
  /** How many times each figure is measured. Its median is reported. */
  runs: number;
  /** Lends a migrated database, or a copy of another, and drops it afterwards. */
  withDatabase<Result>(use: (url: string) => Promise<Result>, original?: string): Promise<Result>;
  /** Writes out what set-up has left in memory, so that no measure pays for it. */
  settle(): Promise<void>;
  stop(): Promise<void>;
}

export async function startRig(runs: number): Promise<Rig> {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-bench-'));
  const postgres = await startPrivatePostgres(folder);
  const receiver = await startReceiver();

  async function run(sql: string): Promise<void> {
    await withConnection(postgres.url, (client) => client.query(sql));
  }

  const emptyUrl = new URL('empty', postgres.url).href;
  await run('CREATE DATABASE empty');
  await migrate(emptyUrl);

  return {
    receiver,
    serverUrl: postgres.url,
    runs,
    async withDatabase(use, original = emptyUrl) {
      const name = `bench_${randomUUID().slice(0, 8)}`;
      await run(`CREATE DATABASE ${name} TEMPLATE ${new URL(original).pathname.slice(1)}`);
      try {
        return await use(new URL(name, postgres.url).href);
      } finally {
        await run(`DROP DATABASE ${name} WITH (FORCE)`);
      }
    },
    async settle() {
      await run('CHECKPOINT');
      await receiver.reset();
    },
    async stop() {
      await receiver.stop();
      await postgres.stop();
      await rm(folder, { recursive: true });
    },
  };
}
