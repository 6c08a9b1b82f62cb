import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import { withConnection } from '@/lib/platform/database/with-connection';

export interface TestDatabase {
  url: string;
  drop(): Promise<void>;
}

/** A database of its own on the run's cluster: migrated, unless it is asked for empty. */
export async function createTestDatabase({ empty = false } = {}): Promise<TestDatabase> {
  const server = inject('postgres');
  const name = `test_${randomUUID().replaceAll('-', '')}`;

  async function run(sql: string) {
    await withConnection(server.url, (client) => client.query(sql));
  }

  await run(`CREATE DATABASE ${name} TEMPLATE ${empty ? 'template0' : server.template}`);
  return {
    url: new URL(name, server.url).href,
    drop: () => run(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}
