// npm runs this before it packs the package or installs it from git, which both need a build. It
// also runs it after a plain `npm install` in a checkout, which should not wait for one.
import { realpathSync } from 'node:fs';
import { reportFailure, root } from './build/run.js';
import { buildIfNeeded } from './build/steps.js';

const { npm_command: command, npm_config_local_prefix: project = root } = process.env;
const isInstallInCheckout =
  ['install', 'ci'].includes(command) && realpathSync(project) === realpathSync(root);

if (!isInstallInCheckout) await buildIfNeeded().catch(reportFailure);
