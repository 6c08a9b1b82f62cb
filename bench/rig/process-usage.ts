// What processes use, as Linux's /proc tells it.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '@/lib/platform/read-error';
import { mapValues, sum } from './figures';

const MICROS_PER_TICK = 10_000;
const QUIET = { windowMs: 300, shareOfACore: 0.1, patienceMs: 20_000 };

/** Process ids by name. Each stands for its children too. */
export type Processes = Record<string, number>;

/** A child may end between being listed and being read, and then reads as empty. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ESRCH') return '';
    throw error;
  }
}

/** The fields after the program's name, which may hold spaces. */
function statOf(pid: number): number[] {
  const text = readProc(pid, 'stat');
  return text
    .slice(text.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

export function parentOf(pid: number): number {
  return statOf(pid)[1] ?? NaN;
}

function familyOf(pid: number): number[] {
  if (readProc(pid, 'stat') === '') throw new Error(`The process ${pid} is not running.`);
  const children = readProc(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  return [pid, ...children.map(Number)];
}

/** Children that have ended count too. */
function cpuMicros(pid: number): number {
  return MICROS_PER_TICK * sum(familyOf(pid).flatMap((one) => statOf(one).slice(11, 15)));
}

/** Returns what tells each process's microseconds since now, divided by `count`. */
export function startMeter(processes: Processes): (count: number) => Record<string, number> {
  const before = mapValues(processes, cpuMicros);
  return (count) =>
    mapValues(processes, (pid, name) => (cpuMicros(pid) - (before[name] ?? NaN)) / count);
}

export async function sharesOfACore(
  processes: Processes,
  forMs: number,
): Promise<Record<string, number>> {
  const readMeter = startMeter(processes);
  await sleep(forMs);
  return readMeter(forMs * 1000);
}

/** Waits for the work that follows a last arrival, such as recording it. */
export async function untilQuiet(processes: Processes): Promise<void> {
  for (let waited = 0; waited < QUIET.patienceMs; waited += QUIET.windowMs) {
    const shares = await sharesOfACore(processes, QUIET.windowMs);
    if (sum(Object.values(shares)) < QUIET.shareOfACore) return;
  }
  throw new Error('The processes did not become quiet.');
}

function megabytes(pid: number, field: string): number {
  const pattern = new RegExp(`${field}:\\s+(\\d+)`);
  const kibibytes = familyOf(pid).map((one) => pattern.exec(readProc(one, 'status'))?.[1] ?? 0);
  return (sum(kibibytes.map(Number)) * 1024) / 1e6;
}

export function residentMegabytes(pid: number): number {
  return megabytes(pid, 'VmRSS');
}

/** The most resident memory that it has had. */
export function peakMegabytes(pid: number): number {
  return megabytes(pid, 'VmHWM');
}
