import { execFileSync } from 'node:child_process';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { packageRoot } from '@/lib/platform/package-root';
import { readWebhook } from '@/sdk/src/verify';
import { createInstallation, type InstallationOptions } from '../support/installation';
import { startReceiver } from '@/cli/receiver';
import { temporaryFolder } from '../support/temporary-folder';

export async function installation(options?: InstallationOptions) {
  const created = await createInstallation(options);
  onTestFinished(created.close);
  return created;
}

export function apiClient(url: string, key: string) {
  return async (method: string, path: string, body?: unknown) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json().catch(() => null) };
  };
}

export type Api = ReturnType<typeof apiClient>;

/** A Kennmarq customer whose endpoint is a receiver of the test's own. */
export async function startCustomer() {
  let secret: string;
  const customer = {
    /** The ids of the events that arrived with a good signature. */
    verified: [] as string[],
    answer: async () => 200,
    env: {} as Record<string, string>,

    async setUp(api: Api) {
      await api('PUT', '/organizations/acme', { name: 'Acme', plan: 'standard' });
      const endpoint = {
        url: `${receiver.origin}/hooks`,
        mode: 'event',
        headers: { 'X-Key': 'k' },
      };
      const { body } = await api('POST', '/organizations/acme/endpoints', endpoint);
      secret = body.secret;
      return body.id as string;
    },
    async publish(api: Api) {
      const event = { organization: 'acme', type: 'mark.completed', data: { mark_id: 'm' } };
      return (await api('POST', '/events', event)).body.id as string;
    },
    waitFor: (id: string) => vi.waitUntil(() => customer.verified.includes(id), 40_000),
  };

  const receiver = await startReceiver(0, async (received) => {
    if (readWebhook({ ...received, secret }) !== null) customer.verified.push(received.id!);
    return { status: await customer.answer(), text: '' };
  });
  onTestFinished(receiver.close);
  customer.env.POSTBODE_ALLOWED_ORIGINS = receiver.origin;
  return customer;
}

/** A copy of the shipped products, in which the test has changed Korzen's file. */
export async function editedProducts(edit: (korzen: Record<string, unknown>) => void) {
  const folder = await temporaryFolder();
  await cp(join(packageRoot(), 'products'), folder, { recursive: true });
  const file = join(folder, 'korzen.json');
  const korzen = JSON.parse(await readFile(file, 'utf8'));
  edit(korzen);
  await writeFile(file, JSON.stringify(korzen));
  return folder;
}

export async function statusOf(url: string) {
  return fetch(url).then(
    (response) => response.status,
    () => null,
  );
}

/** An ended process that nobody has reaped yet still takes signals, so `ps` is asked. */
export function runningInGroup(groupId: number) {
  return execFileSync('ps', ['-A', '-o', 'pgid=,pid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pgid, , state]) => Number(pgid) === groupId && !state!.startsWith('Z'))
    .map(([, pid, , ...args]) => ({ pid: Number(pid), command: args.at(-1) }));
}
