// The built product on a durable PostgreSQL of its own, with every part within a test's reach.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { withConnection } from '@/lib/platform/database/with-connection';
import { testCa } from '../support/certificates';
import { startDatabaseProxy } from '../support/database-proxy';
import { createInstallation, type Part } from '../support/installation';
import { startMailServer } from '../support/mail-server';

const METRICS_TOKEN = 'a-token-for-the-metrics-of-a-drill';
const RETRY_MS = 250;

export type Site = Awaited<ReturnType<typeof startSite>>;

export async function startSite(options: { origins: string[]; webs: number; workers: number }) {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-drill-'));
  const postgres = await startPrivatePostgres(folder);
  await migrate(postgres.url);
  const proxy = await startDatabaseProxy(postgres.url);
  const mail = await startMailServer();
  const installation = await createInstallation({
    databaseUrl: proxy.url,
    env: {
      POSTBODE_PRODUCTS: join(import.meta.dirname, 'products'),
      POSTBODE_ALLOWED_ORIGINS: options.origins.join(','),
      POSTBODE_METRICS_TOKEN: METRICS_TOKEN,
      NODE_EXTRA_CA_CERTS: testCa().path,
      SMTP_URL: mail.url,
      MAIL_FROM: 'webhooks@vendor.example',
    },
  });

  const [key, webs, workers] = await Promise.all([
    installation.createKey('drill'),
    Promise.all(Array.from({ length: options.webs }, () => installation.startWeb())),
    Promise.all(Array.from({ length: options.workers }, () => installation.startWorker())),
  ]);

  function request(web: Part, method: string, path: string, body?: unknown, token = key) {
    return fetch(`${web.url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
  }

  /** A call that must succeed. */
  async function api(method: string, path: string, body?: unknown) {
    const response = await request(webs[0], method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return JSON.parse(text);
  }

  /** Repeats a call, at each web process in turn, until it gets an answer other than 503. */
  let turn = 0;
  let isClosed = false;
  async function insist(
    method: string,
    path: string,
    body?: unknown,
    { token = key, onTry = () => {} } = {},
  ) {
    while (!isClosed) {
      turn += 1;
      onTry();
      try {
        const response = await request(webs[turn % webs.length], method, path, body, token);
        const answer = await response.json();
        if (response.status !== 503) return { ok: response.ok, status: response.status, answer };
      } catch {
        // That web process is away.
      }
      await sleep(RETRY_MS);
    }
    throw new Error('The site is closed.');
  }

  async function sql(text: string, values?: unknown[]) {
    const { rows } = await withConnection(postgres.url, (client) => client.query(text, values));
    return rows;
  }

  async function attemptsMadeBy(worker: Part) {
    const headers = { Authorization: `Bearer ${METRICS_TOKEN}` };
    const text = await (await fetch(`${worker.url}/metrics`, { headers })).text();
    return Number(/^postbode_attempt_duration_seconds_count (\d+)/m.exec(text)?.[1]);
  }

  async function close() {
    isClosed = true;
    await Promise.all([...webs, ...workers].map((part) => part.stop('SIGKILL')));
    await installation.close();
    await mail.stop();
    proxy.close();
    await postgres.stop();
    await rm(folder, { recursive: true });
  }

  return {
    postgres,
    proxy,
    key,
    mail,
    installation,
    webs,
    workers,
    request,
    api,
    insist,
    sql,
    attemptsMadeBy,
    close,
  };
}
