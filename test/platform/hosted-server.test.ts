// On a server of its own, whose settings these tests change.
import { chown, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, it, vi } from 'vitest';
import { isReachable } from '@/lib/installation/readiness';
import { Connector } from '@/lib/platform/database/connection';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { serverCertificate, testCa } from '../support/certificates';
import { runSql } from '../support/database';
import { PATIENCE, startSending } from './hosted';

let url: string;
let strangerPath: string;

/** It takes only TLS, and its certificate is for another name. */
beforeAll(async () => {
  const dataDir = await mkdtemp(join(tmpdir(), 'postbode-test-'));
  const postgres = await startPrivatePostgres(dataDir, { fsync: 'off', shared_buffers: '16MB' });
  url = postgres.url;
  strangerPath = join(dataDir, 'stranger.pem');
  await writeFile(strangerPath, serverCertificate('self_signed').cert);

  const folder = join(dataDir, 'postgres');
  const { uid, gid } = await stat(folder);
  const { key, cert } = serverCertificate('wrong_name');
  const rules = await readFile(join(folder, 'pg_hba.conf'), 'utf8');
  const files = {
    'server.key': key,
    'server.crt': cert,
    'pg_hba.conf': rules.replaceAll(/^host\b/gm, 'hostssl'),
    'postgresql.auto.conf': 'ssl = on',
  };
  for (const [name, text] of Object.entries(files)) {
    await writeFile(join(folder, name), text, { mode: 0o600 });
    await chown(join(folder, name), uid, gid);
  }
  await postgres.halt('fast');
  await postgres.resume();
  await migrate(url);

  return async () => {
    await postgres.stop();
    await rm(dataDir, { recursive: true });
  };
});

describe('sslmode', () => {
  const isEncrypted = async (server: string, query: string) => {
    const parameters = query.replace('OURS', testCa().path).replace('STRANGER', strangerPath);
    const sql = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
    return (await runSql(`${server}?${parameters}`, sql))[0].ssl;
  };

  it.each([
    '',
    'sslmode=allow',
    'sslmode=prefer',
    'sslmode=require',
    'sslmode=require&channel_binding=require',
    'sslmode=require&sslrootcert=OURS',
    'sslmode=verify-ca&sslrootcert=OURS',
  ])('encrypts with "%s"', async (query) => {
    expect(await isEncrypted(url, query)).toBe(true);
  });

  it.each([
    ['sslmode=disable', /no encryption/],
    ['sslmode=require&sslrootcert=STRANGER', /certificate/],
    ['sslmode=verify-ca&sslrootcert=STRANGER', /certificate/],
    ['sslmode=verify-ca', /needs sslrootcert/],
    ['sslmode=verify-full', /certificate as sslrootcert/],
    ['sslrootcert=system', /certificate/],
    ['sslmode=verify-full&sslrootcert=OURS', /does not match/],
    ['sslmode=verify-full&sslrootcert=/no/such.pem', /sslrootcert .* cannot be read/],
    ['sslmode=required', /must be disable, allow/],
  ])('refuses with "%s"', async (query, cause) => {
    await expect(isEncrypted(url, query)).rejects.toThrow(cause);
  });

  it('goes without TLS only where it may', async () => {
    const plain = inject('postgres').url;
    expect(await isEncrypted(plain, 'sslmode=prefer')).toBe(false);
    await expect(isEncrypted(plain, 'sslmode=require')).rejects.toThrow('does not support SSL');
  });
});

it('leaves a server that has become read-only, and works again when it takes writes', async () => {
  const { ctx, publish, expectToArrive } = await startSending({
    databaseUrl: `${url}?sslmode=require`,
  });
  const admin = await new Connector(url).connect();
  async function setReadOnly(value: string) {
    await admin.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
    await admin.query('SELECT pg_reload_conf()');
  }
  const rename = () =>
    ctx.db.$transaction((tx) => tx.organization.updateMany({ data: { name: 'Renamed' } }));
  await rename();

  await setReadOnly('on');
  await expect.poll(() => isReachable(ctx), PATIENCE).toBe(false);
  // The first try may meet an open connection, and later ones a new one.
  for (const write of [rename, rename, rename, rename, publish, publish]) {
    await expect(write()).rejects.toSatisfy(isDatabaseOutage);
  }
  expect(ctx.pools.general.idleCount).toBe(0);

  await setReadOnly('off');
  await admin.end();
  await expectToArrive(await vi.waitFor(publish, PATIENCE));
  expect(await isReachable(ctx)).toBe(true);
});
