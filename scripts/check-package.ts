// Installs Postbode into a folder outside the checkout, and sees the demo deliver there.
// It installs what `npm pack` makes, or with --git the last commit from a git URL.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { freePort } from '@/lib/platform/free-port';
import { packageRoot } from '@/lib/platform/package-root';

const DEMO_DEADLINE_MS = 180_000;

const scratch = await mkdtemp(join(tmpdir(), 'postbode-package-'));

/** Without what `npm run` adds, which would point npm and the PATH back at the checkout. */
const env = {
  ...process.env,
  npm_config_local_prefix: undefined,
  PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ''),
};

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] });
}

function pack(folder: string): string {
  const name = run(packageRoot(), 'npm', 'pack', folder, '--silent', '--pack-destination', scratch);
  return join(scratch, name.trim());
}

async function installInto(name: string, source: string): Promise<string> {
  const folder = join(scratch, name);
  await mkdir(folder);
  await writeFile(join(folder, 'package.json'), '{ "private": true }');
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--loglevel=error', source);

  const imports = `import { createClient } from 'postbode/client'; import { verify } from 'postbode/verify';`;
  run(folder, process.execPath, '--input-type=module', '--eval', imports);
  return folder;
}

async function checkDemo(folder: string): Promise<void> {
  const port = await freePort();
  const demo = spawn(join(folder, 'node_modules/.bin/postbode'), ['demo'], {
    cwd: folder,
    env: { ...env, PORT: String(port), PUBLIC_URL: '', POSTBODE_DATA_DIR: '' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  let output = '';
  demo.stdout.on('data', (text: Buffer) => (output += text.toString()));

  try {
    const deadline = Date.now() + DEMO_DEADLINE_MS;
    while (!/[1-9]\d* verified/.test(output)) {
      const isRunning = demo.exitCode === null && demo.signalCode === null;
      assert(isRunning && Date.now() < deadline, `Nothing was delivered:\n${output}`);
      await sleep(200);
    }
    const page = await fetch(`http://localhost:${port}/sign-in`);
    const stylesheet = /\/_next\/static\/[^"]+\.css/.exec(await page.text())?.[0];
    assert(page.ok && stylesheet !== undefined, 'The sign-in page did not render.');
    assert((await fetch(new URL(stylesheet, page.url))).ok, 'Its stylesheet is missing.');
  } finally {
    demo.kill('SIGINT');
    await exited;
  }
  assert.equal(demo.exitCode, 0);
}

try {
  const fromGit = process.argv.includes('--git');
  const source = fromGit ? `git+${pathToFileURL(packageRoot()).href}` : pack('.');
  await checkDemo(await installInto('server', source));
  console.log('The installed package runs the demo, and delivers.');

  const installed = await readdir(join(await installInto('sdk', pack('./sdk')), 'node_modules'));
  assert.deepEqual(installed.sort(), ['.package-lock.json', 'postbode']);
  console.log('The client and the verifier install alone.');
} finally {
  await rm(scratch, { recursive: true });
}
