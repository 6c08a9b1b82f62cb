// npm run bench -- [--runs 3] [--scale 1] [--profile FOLDER] [measure…]
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '@/lib/platform/package-root';
import { messageOf } from '@/lib/platform/read-error';
import {
  measureBacklogCost,
  measureDeepBacklog,
  measureDrain,
  measureSlowReceiver,
} from './measures/drain';
import {
  MANY_CUSTOMERS,
  measureEventLatency,
  measureEventsAtOneHost,
  measureEventsAtOwnHosts,
  measureSlowAnswers,
} from './measures/events';
import { measureFilters } from './measures/filters';
import { measureHistory } from './measures/history';
import { measureAwaitingRetries, measureIdle } from './measures/idle';
import {
  measureBesideHanging,
  measureFirstDelivery,
  measureLatency,
  measureSecondBurst,
} from './measures/latency';
import { measureOrdering } from './measures/ordering';
import { measureOperations } from './measures/operations';
import { measureOutbox } from './measures/outbox';
import { measurePolling } from './measures/polling';
import { measurePruning } from './measures/pruning';
import { measureBatches, measurePublishing, measureSpreadBulk } from './measures/publishing';
import { measureSecurity } from './measures/security';
import { measureBulkMemory, measureDisk, measureHangingMemory } from './measures/size';
import { measureSvixPublishing } from './measures/svix';
import type { Finding } from './rig/figures';
import { readOptions, type Options } from './rig/options';
import { startRig, type Rig } from './rig/rig';

type Measure = (rig: Rig) => Promise<Finding[]>;

const usualMeasures: Record<string, Measure> = {
  'event-few': (rig) => measureEventsAtOneHost(rig, 10),
  'event-many': (rig) => measureEventsAtOneHost(rig, rig.scaled(MANY_CUSTOMERS)),
  // Outpost runs on between measures, so its memory is read before it has met thousands of hosts.
  'event-slow': measureSlowAnswers,
  'event-hosts': measureEventsAtOwnHosts,
  'event-latency': measureEventLatency,
  backlog: measureBacklogCost,
  'bulk-spread': measureSpreadBulk,
  publishing: measurePublishing,
  filters: measureFilters,
  svix: measureSvixPublishing,
  drain: (rig) => measureDrain(rig, 10),
  'first-delivery': measureFirstDelivery,
  'beside-hanging': measureBesideHanging,
  'second-burst': measureSecondBurst,
  disk: measureDisk,
  'idle-retries': measureAwaitingRetries,
  'hanging-memory': measureHangingMemory,
  'bulk-memory': measureBulkMemory,
  'drain-wide': (rig) => measureDrain(rig, rig.scaled(1000)),
  'slow-receiver': measureSlowReceiver,
  batches: measureBatches,
  latency: measureLatency,
  idle: measureIdle,
  pruning: measurePruning,
  outbox: measureOutbox,
  ordering: measureOrdering,
  polling: measurePolling,
  security: measureSecurity,
};

/** These take minutes to fill their database, and run only when they are named. */
const longMeasures: Record<string, Measure> = {
  operations: measureOperations,
  'deep-backlog': measureDeepBacklog,
  queries: (rig) => measureHistory(rig, 1_000_000),
  'large-history': (rig) => measureHistory(rig, 10_000_000),
};

const measures = new Map(Object.entries({ ...usualMeasures, ...longMeasures }));

function readCommandLine(): { options: Options; chosen: [string, Measure][] } {
  try {
    const { options, names } = readOptions();
    const named = names.map((name): [string, Measure] => {
      const measure = measures.get(name);
      if (measure !== undefined) return [name, measure];
      throw new Error(
        `There is no measure ${name}. Choose from: ${[...measures.keys()].join(', ')}.`,
      );
    });
    return { options, chosen: named.length > 0 ? named : Object.entries(usualMeasures) };
  } catch (error) {
    console.error(messageOf(error));
    process.exit(1);
  }
}

/** The web process needs a dashboard to start. No measure opens a page, so an old build will do. */
function buildDashboardIfMissing(): void {
  if (existsSync(join(packageRoot(), '.next/BUILD_ID'))) return;
  execFileSync(process.execPath, [join(packageRoot(), 'scripts/build.js')], { stdio: 'inherit' });
}

function describeRig({ postgres, receiver, runs, scale }: Rig): string {
  const machine = `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const programs = `Node ${process.version}, PostgreSQL ${postgres.version}`;
  return `${machine}; ${programs}; curve ${receiver.curve}; scale ${scale}; medians of ${runs}.`;
}

/** A measure that fails is reported, and does not cost the others their turn. */
async function report(rig: Rig, name: string, measure: Measure): Promise<void> {
  console.error(`Measuring ${name}, ${Math.round(process.uptime())} s into the run…`);
  try {
    for (const finding of await measure(rig)) {
      console.log(`${finding.measure.padEnd(56)} ${finding.figure}`);
    }
  } catch (error) {
    console.log(`The measure ${name} failed: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}

const { options, chosen } = readCommandLine();
buildDashboardIfMissing();
const rig = await startRig(options);
// PostgreSQL has left this process group, so Ctrl-C would not reach it.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => void rig.stop().finally(() => process.exit(130)));
}
try {
  console.log(describeRig(rig));
  for (const [name, measure] of chosen) await report(rig, name, measure);
} finally {
  await rig.stop();
}
