import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.js';

function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** npm lists what it has installed in node_modules/.package-lock.json. */
function isInstalled({ dev }) {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(([path, locked]) => {
    const isNeeded =
      path !== '' && !locked.optional && (dev || !(locked.dev || locked.devOptional));
    return !isNeeded || installed[path]?.version === locked.version;
  });
}

export function installIfNeeded({ dev }) {
  if (isInstalled({ dev })) return;
  console.error('Installing dependencies…');
  run('npm', [
    'ci',
    '--include=dev',
    // None is needed, and Prisma's would try to download an engine.
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    // An outer `npm install -g` or `npm pack --dry-run` hands its settings down.
    '--global=false',
    '--location=project',
    '--dry-run=false',
    `--prefix=${root}`,
  ]);
}
