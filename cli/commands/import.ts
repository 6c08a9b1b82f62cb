import { open } from 'node:fs/promises';
import { systemActor } from '@/lib/access';
import { readSettings } from '@/lib/config';
import type { Context } from '@/lib/context';
import { importEndpoints, type ImportResult, type ImportTotals, type Remark } from '@/lib/import';
import { applyProductIfNew, checkSecret } from '@/lib/installation';
import { errorCode } from '@/lib/platform/read-error';
import { importFromSvix, type Counts } from '@/lib/svix';
import { SetupError } from '@/lib/values/setup-error';
import { withMigratedDatabase } from '../command-context';
import { printable } from '../printable';

const ROWS_PER_PROGRESS_LINE = 1000;
const ABSENT_SHOWN = 20;

export interface ImportOptions {
  product: string;
  environment: string;
  dryRun?: boolean;
  fromSvix?: string;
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

function wordCounts({ added, changed, unchanged }: Counts): string {
  return `${added} added, ${changed} changed, ${unchanged} unchanged`;
}

/** `lines` are about all but the endpoints. */
function printResult(
  { endpoints, withoutSecret, absent }: ImportResult,
  lines: string[],
  refused: number,
  { dryRun, fromSvix }: ImportOptions,
): void {
  if (refused > 0) process.exitCode = 1;
  const deleted = endpoints.deleted > 0 ? `, ${endpoints.deleted} left deleted` : '';
  if (dryRun) console.log('This was a dry run, and nothing was saved. A real one would give:');
  for (const line of lines) console.log(line);
  console.log(`Endpoints: ${wordCounts(endpoints)}${deleted}`);
  if (withoutSecret > 0) {
    console.log(
      `Added without a secret: ${withoutSecret}. Their receivers cannot verify deliveries ` +
        'until you import one, or an owner rotates it.',
    );
  }
  // The endpoint of a refused row would be listed too.
  if (absent.length === 0 || refused > 0) return;
  const where = fromSvix === undefined ? 'in this file' : 'at Svix';
  console.log(`Imported earlier, not ${where}, and left as they are: ${absent.length}`);
  for (const { id, organization, origin } of absent.slice(0, ABSENT_SHOWN)) {
    console.log(`  ${id}  ${organization}  ${origin}`);
  }
  if (absent.length > ABSENT_SHOWN) console.log(`  and ${absent.length - ABSENT_SHOWN} more`);
}

type Work = (ctx: Context) => Promise<void>;

async function fromFile(path: string, options: ImportOptions): Promise<Work> {
  const file = await openFile(path);
  return async (ctx) => {
    const result = await importEndpoints(ctx, systemActor, options, file, (remarks, totals) =>
      printStep(path, remarks, totals),
    );
    const { rows, organizations, endpoints } = result;
    const lines = [
      `Rows: ${rows} read, ${endpoints.refused} refused`,
      `Organizations: ${organizations.added} added, ${organizations.changed} changed`,
    ];
    printResult(result, lines, endpoints.refused, options);
  };
}

function fromSvix({ fromSvix: url = '', ...options }: ImportOptions): Work {
  const { svixToken: token } = readSettings();
  if (!token) throw new SetupError('Set SVIX_TOKEN to a key of the Svix environment to copy.');
  return async (ctx) => {
    const result = await importFromSvix(
      ctx,
      systemActor,
      options,
      { url, token },
      {
        remark({ subject, isRefused, message }) {
          console.error(printable(`${subject}${isRefused ? '' : ' (note)'}: ${message}`));
        },
        progress: (applications) => console.error(`${applications} applications read…`),
      },
    );
    const { types, applications, refused, notes } = result;
    const lines = [`Types: ${wordCounts(types)}`, `Applications: ${wordCounts(applications)}`];
    printResult(result, lines, refused, { ...options, fromSvix: url });
    console.log(`Refused: ${refused}. Notes: ${notes}.`);
    console.log(
      'Never copied: messages, attempts, keys, integrations, operational webhooks, ' +
        'and secrets that a rotation has replaced.',
    );
  };
}

export async function runImport(
  stopping: AbortSignal,
  path: string | undefined,
  options: ImportOptions,
): Promise<void> {
  if ((path === undefined) === (options.fromSvix === undefined)) {
    throw new SetupError('Name either a file to import, or a URL after --from-svix.');
  }
  const work = path === undefined ? fromSvix(options) : await fromFile(path, options);
  await withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    if (!options.dryRun) await applyProductIfNew(ctx, options.product);
    await work(ctx);
  });
}
