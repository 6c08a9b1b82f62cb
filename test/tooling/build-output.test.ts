import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { packageRoot } from '@/lib/platform/package-root';

/** Runs a step of the build that prints on both streams, and then exits with this code. */
function runNoisyStep(exitCode: number) {
  const tool = `seq 50000; echo a warning | tr a-z A-Z >&2; exit ${exitCode}`;
  const script = `
    import { reportFailure, run } from './scripts/build/run.js';
    try {
      run('sh', ['-c', '${tool}']);
    } catch (error) {
      reportFailure(error);
    }`;
  const options = { cwd: packageRoot(), encoding: 'utf8' } as const;
  return spawnSync(process.execPath, ['--input-type=module', '--eval', script], options);
}

it('keeps quiet about a step of the build that succeeds', () => {
  expect(runNoisyStep(0)).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

it('shows the whole output of a step that fails', () => {
  const { status, stdout, stderr } = runNoisyStep(3);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/^1\n2\n.*\n50000\n+A WARNING\n+Failed \(exit code 3\): sh /s);
});
