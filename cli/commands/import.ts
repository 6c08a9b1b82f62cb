import { open } from 'node:fs/promises';
import { systemActor } from '@/lib/access';
import { importEndpoints, type ImportResult, type ImportTotals, type Remark } from '@/lib/import';
import { applyProductIfNew, checkSecret } from '@/lib/installation';
import { errorCode } from '@/lib/platform/read-error';
import { SetupError } from '@/lib/values/setup-error';
import { withMigratedDatabase } from '../command-context';
import { printable } from '../printable';

const ROWS_PER_PROGRESS_LINE = 1000;
const ABSENT_SHOWN = 20;

export interface ImportOptions {
  product: string;
  environment: string;
  dryRun?: boolean;
}

async function openFile(path: string): Promise<AsyncIterable<Uint8Array>> {
  if (path === '-') return process.stdin;
  const file = await open(path).catch((error: unknown) => {
    throw errorCode(error) === 'ENOENT' ? new SetupError(`There is no file ${path}.`) : error;
  });
  if ((await file.stat()).isDirectory()) throw new SetupError(`${path} is a folder, not a file.`);
  return file.createReadStream();
}

function printStep(path: string, remarks: Remark[], { rows }: ImportTotals): void {
  for (const { line, isRefused, message } of remarks) {
    console.error(printable(`${path}, line ${line}${isRefused ? '' : ' (note)'}: ${message}`));
  }
  if (rows % ROWS_PER_PROGRESS_LINE === 0) console.error(`${rows} rows done…`);
}

function printResult(result: ImportResult, { dryRun }: ImportOptions): void {
  const { rows, organizations, endpoints, withoutSecret, absent } = result;
  const deleted = endpoints.deleted > 0 ? `, ${endpoints.deleted} left deleted` : '';
  if (dryRun) console.log('This was a dry run, and nothing was saved. A real one would give:');
  console.log(`Rows: ${rows} read, ${endpoints.refused} refused`);
  console.log(`Organizations: ${organizations.added} added, ${organizations.changed} changed`);
  console.log(
    `Endpoints: ${endpoints.added} added, ${endpoints.changed} changed, ` +
      `${endpoints.unchanged} unchanged${deleted}`,
  );
  if (withoutSecret > 0) {
    console.log(
      `Added without a secret: ${withoutSecret}. Their receivers cannot verify deliveries ` +
        'until you import one, or an owner rotates it.',
    );
  }
  // The endpoint of a refused row would be listed too.
  if (absent.length === 0 || endpoints.refused > 0) return;
  console.log(`Imported earlier, not in this file, and left as they are: ${absent.length}`);
  for (const { id, organization, origin } of absent.slice(0, ABSENT_SHOWN)) {
    console.log(`  ${id}  ${organization}  ${origin}`);
  }
  if (absent.length > ABSENT_SHOWN) console.log(`  and ${absent.length - ABSENT_SHOWN} more`);
}

export async function importFile(
  stopping: AbortSignal,
  path: string,
  options: ImportOptions,
): Promise<void> {
  const file = await openFile(path);
  await withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    if (!options.dryRun) await applyProductIfNew(ctx, options.product);
    const result = await importEndpoints(ctx, systemActor, options, file, (remarks, totals) =>
      printStep(path, remarks, totals),
    );
    printResult(result, options);
    if (result.endpoints.refused > 0) process.exitCode = 1;
  });
}
