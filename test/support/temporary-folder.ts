import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Removed when the test has finished, after whatever the test registers later. */
export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
