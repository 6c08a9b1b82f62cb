// npm run bench -- [--runs 3] [measure…]
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { withConnection } from '@/lib/platform/database/with-connection';
import { measureBatches } from './measures/batches';
import { measureDeepBacklog } from './measures/deep-backlog';
import {
  drainFindings,
  fasterReference,
  measureDrainRates,
  type DrainRates,
} from './measures/drain';
import { measureIdle } from './measures/idle';
import { measureLatency } from './measures/latency';
import { measurePruning } from './measures/pruning';
import { measurePublishing } from './measures/publishing';
import { measureQueries } from './measures/queries';
import { measureSlowReceiver } from './measures/slow-receiver';
import type { Finding } from './rig/figures';
import { ORIGINS } from './rig/receiver';
import { startRig, type Rig } from './rig/rig';

let ratesAtTen: Promise<DrainRates> | undefined;

/** Two measures need these, and they take minutes. */
function drainRatesAtTen(rig: Rig): Promise<DrainRates> {
  ratesAtTen ??= measureDrainRates(rig, 10);
  return ratesAtTen;
}

const measures = new Map<string, (rig: Rig) => Promise<Finding[]>>([
  ['drain', async (rig) => drainFindings(await drainRatesAtTen(rig), 10)],
  ['drain-wide', async (rig) => drainFindings(await measureDrainRates(rig, 1000), 1000)],
  ['slow-receiver', measureSlowReceiver],
  ['publishing', measurePublishing],
  ['batches', async (rig) => measureBatches(rig, fasterReference(await drainRatesAtTen(rig)))],
  ['latency', measureLatency],
  ['idle', measureIdle],
  ['pruning', measurePruning],
  ['deep-backlog', measureDeepBacklog],
  ['queries', measureQueries],
]);

async function describeRig({ serverUrl, runs }: Rig): Promise<string> {
  const { rows } = await withConnection(serverUrl, (client) =>
    client.query<{ server_version: string }>('SHOW server_version'),
  );
  const machine = `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const programs = `Node ${process.version}, PostgreSQL ${rows[0]?.server_version}`;
  return `${machine}; ${programs}; ${ORIGINS} HTTPS origins on loopback; medians of ${runs}.`;
}

function tableRow({ measure, figure, target = '', isMet }: Finding): string {
  const verdict = isMet === undefined ? '' : isMet ? 'met' : 'missed';
  return `| ${measure.padEnd(54)} | ${figure.padEnd(44)} | ${target.padEnd(21)} | ${verdict.padEnd(6)} |`;
}

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (!(runs >= 1) || positionals.some((name) => !measures.has(name))) {
  console.error(`Give --runs a number, and name any of: ${[...measures.keys()].join(', ')}.`);
  process.exit(1);
}

const rig = await startRig(runs);
// PostgreSQL has left this process group, so Ctrl-C would not reach it.
process.once('SIGINT', () => void rig.stop().finally(() => process.exit(130)));
try {
  console.log(await describeRig(rig));
  for (const [name, measure] of measures) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    console.error(`Measuring ${name}…`);
    for (const finding of await measure(rig)) console.log(tableRow(finding));
  }
} finally {
  await rig.stop();
}
