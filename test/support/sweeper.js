// Clears up after a test run. The run holds the other end of this process's standard input, which
// the kernel closes even if the run is ended with SIGKILL.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];

/**
 * A process is the run's if it has inherited the run's TMPDIR. PostgreSQL is started without an
 * environment, so it is known by its data folder. On SIGQUIT it frees its shared memory as it ends.
 */
const kinds = [
  { mark: `/postgres -D ${folder}/`, signal: 'SIGQUIT' },
  { mark: ` TMPDIR=${folder}`, signal: 'SIGKILL' },
];

function findLeftovers() {
  const options = { encoding: 'utf8', maxBuffer: Infinity };
  const lines = execFileSync('ps', ['axeww', '-o', 'pid=,command='], options).split('\n');
  return lines.flatMap((line) => {
    const kind = kinds.find(({ mark }) => line.includes(mark));
    return kind === undefined ? [] : { pid: parseInt(line), signal: kind.signal };
  });
}

function end({ pid, signal }) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

await once(process.stdin.resume(), 'close');

// A process may start another just before it ends, so this goes on until none is found.
for (let left = findLeftovers(); left.length > 0; left = findLeftovers()) {
  left.forEach(end);
  await sleep(100);
}
await rm(folder, { recursive: true, force: true, maxRetries: 5 });
