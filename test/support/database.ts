import { randomUUID } from 'node:crypto';
import { inject, onTestFinished } from 'vitest';
import { withConnection } from '@/lib/platform/database/with-connection';

declare module 'vitest' {
  interface ProvidedContext {
    postgres: { url: string; binDir: string; template: string };
  }
}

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

export async function runSql(url: string, sql: string) {
  return (await withConnection(url, (client) => client.query(sql))).rows;
}

/** An empty database, and a role without any grant on it, as a provider would hand them out. */
export async function createHostedDatabase() {
  const { url: adminUrl, drop } = await createTestDatabase({ empty: true });
  onTestFinished(drop);
  const url = new URL(adminUrl);
  const name = url.pathname.slice(1);
  await runSql(adminUrl, `CREATE ROLE ${name} LOGIN PASSWORD 'hosted'`);
  await runSql(adminUrl, 'REVOKE CREATE ON SCHEMA public FROM PUBLIC');
  Object.assign(url, { username: name, password: 'hosted' });
  return { name, url: url.href, adminUrl };
}
