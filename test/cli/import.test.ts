import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageRoot } from '@/lib/platform/package-root';
import { temporaryFolder } from '../support/temporary-folder';
import { installation } from './support';

// No worker runs here, so nothing is sent to the manual's example hosts.
it("imports the manual's example, and names a bad row with exit status 1", async () => {
  const manual = await readFile(join(packageRoot(), 'docs/guides/import.md'), 'utf8');
  const [example, , output] = [...manual.matchAll(/```\w*\n([^`]*)```/g)].map(([, text]) => text);
  const app = await installation();
  const file = join(await temporaryFolder(), 'endpoints.csv');
  const run = () => app.run(['import', file, '--product', 'kennmarq', '--environment', 'live']);

  await writeFile(file, example);
  expect(await run()).toMatchObject({ code: 0, stdout: output, stderr: '' });

  await writeFile(file, `${example}acme,,,,hook-3,http://acme.example/private,a-secret,\n`);
  expect(await run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Endpoints: 0 added, 0 changed, 2 unchanged'),
    stderr: `${file}, line 4: url: The URL must start with https://.\n`,
  });
});
