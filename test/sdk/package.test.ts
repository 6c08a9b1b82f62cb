import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

const consumer = `
import { createClient } from 'postbode/client';
import { readWebhook } from 'postbode/verify';

const webhook = readWebhook({ body: '{}', signature: undefined, secret: 'whsec_x' });
const count: number = webhook?.kind === 'batch' ? webhook.items.length : 0;
const client = createClient({ url: 'https://hooks.example.com', key: 'key' });
// @ts-expect-error An event has an organization.
export const publish = () => client.publish({ type: 'bot', data: {} });
await client.close();
console.log(webhook, count);
`;

test('the packed SDK installs alone, with its types', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'postbode-sdk-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const run = (command: string, ...args: string[]) =>
    promisify(execFile)(command, args, { cwd: folder });
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  writeFileSync(join(folder, 'consumer.ts'), consumer);

  await run('npm', 'pack', '--offline', resolve('sdk'));
  const archive = readdirSync(folder).find((name) => name.endsWith('.tgz'));
  await run('npm', 'install', '--offline', '--no-audit', `./${archive}`);
  await run(resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'consumer.ts');

  expect(readdirSync(join(folder, 'node_modules'))).toEqual(['.package-lock.json', 'postbode']);
  expect((await run(process.execPath, 'consumer.js')).stdout).toBe('null 0\n');
  const required = await run(process.execPath, '-p', 'typeof require("postbode/verify").verify');
  expect(required.stdout).toBe('function\n');
});
