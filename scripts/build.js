// Installs and builds whatever is missing or out of date. It needs nothing but Node, so that
// `npm start`, `npm run demo` and `npm test` work on a fresh clone.
//
//   node scripts/build.js [--dev] [prisma] [sdk] [cli] [dashboard]
import { parseArgs } from 'node:util';
import { installIfNeeded } from './build/install.js';
import { reportFailure } from './build/run.js';
import { buildIfNeeded, steps } from './build/steps.js';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Postbode needs Node 20.19 or newer, and this is ${process.version}.`);
  process.exit(1);
}

const { values, positionals } = parseArgs({
  options: { dev: { type: 'boolean', default: false } },
  allowPositionals: true,
});
if (positionals.some((name) => !Object.hasOwn(steps, name))) {
  console.error(`The steps are: ${Object.keys(steps).join(', ')}.`);
  process.exit(1);
}

try {
  installIfNeeded({ dev: values.dev });
  await buildIfNeeded(positionals.length > 0 ? positionals : undefined);
} catch (error) {
  reportFailure(error);
}
