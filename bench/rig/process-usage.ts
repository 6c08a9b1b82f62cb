// Reads Linux's /proc.
import { readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

/** The fields after the program's name, which may hold spaces. */
function statOf(pid: number): number[] {
  const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return text
    .slice(text.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

export function parentOf(pid: number): number {
  return statOf(pid)[1] ?? NaN;
}

/** Of a process and its children, both those that run and those that have ended. */
export function cpuSeconds(pid: number): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  const ticks = [pid, ...children.map(Number)].flatMap((one) => statOf(one).slice(11, 15));
  return ticks.reduce((sum, count) => sum + count, 0) / TICKS_PER_SECOND;
}

/** The most resident memory that it has had. */
export function peakMegabytes(pid: number): number {
  const [, kibibytes] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8')) ?? [];
  return (Number(kibibytes) * 1024) / 1e6;
}
