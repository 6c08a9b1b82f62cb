// The command line of the benchmark, which docs/performance.md explains.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { serverCertificate, testCa, type Certificate } from '@/test/support/certificates';
import type { Processes } from './process-usage';

export interface Outpost {
  port: number;
  key: string;
  processes: Processes;
}

export interface Options {
  /** How many times each figure is measured. Its median is reported. */
  runs: number;
  /** The share of their full size at which the measures run. */
  scale: number;
  /** A folder for processor profiles of the web process and the worker. */
  profile: string | undefined;
  /** The receiver's certificate, and the file with the authority that signed it. */
  certificate: Certificate;
  authority: string;
  outpost: Outpost | null;
}

const OUTPOST_FLAGS = [
  'outpost-url',
  'outpost-key',
  'outpost-pids',
  'certificate',
  'authority',
] as const;

const flags = z.object({
  runs: z.coerce.number().int().min(1).default(3),
  scale: z.coerce.number().positive().max(1).default(1),
  profile: z.string().optional(),
  'outpost-url': z
    .string()
    .regex(/^http:\/\/(127\.0\.0\.1|localhost):\d+\/?$/, 'Give one like http://127.0.0.1:3333.')
    .optional(),
  'outpost-key': z.string().optional(),
  'outpost-pids': z
    .string()
    .regex(/^\w+=\d+(,\w+=\d+)*$/, 'Give them like outpost=101,redis=102,postgres=103.')
    .optional(),
  certificate: z.string().optional(),
  authority: z.string().optional(),
});

type Flags = z.infer<typeof flags>;

function outpostOf(given: Flags): Outpost | null {
  const { 'outpost-url': url, 'outpost-key': key = '', 'outpost-pids': pids = '' } = given;
  if (url === undefined) return null;
  const pairs = pids.split(',').map((pair) => pair.split('=') as [string, string]);
  const processes = Object.fromEntries(pairs.map(([name, pid]) => [name, Number(pid)]));
  return { port: Number(new URL(url).port), key, processes };
}

/** An Outpost that is already running cannot learn to trust an authority that is made now. */
function certificatesOf(given: Flags): Pick<Options, 'certificate' | 'authority'> {
  if (given.certificate === undefined || given.authority === undefined) {
    return { certificate: serverCertificate(), authority: testCa().path };
  }
  const pem = readFileSync(given.certificate, 'utf8');
  return { certificate: { key: pem, cert: pem }, authority: resolve(given.authority) };
}

/** Throws an error that says what is wrong with the command line. */
export function readOptions(): { options: Options; names: string[] } {
  const { values, positionals } = parseArgs({
    options: Object.fromEntries(Object.keys(flags.shape).map((name) => [name, { type: 'string' }])),
    allowPositionals: true,
  });
  const { data: given, error } = flags.safeParse(values);
  if (error) throw new Error(z.prettifyError(error));
  const missing = OUTPOST_FLAGS.filter((name) => given[name] === undefined);
  if (missing.length > 0 && missing.length < OUTPOST_FLAGS.length) {
    throw new Error(`To measure Outpost, also give --${missing.join(', --')}.`);
  }

  const { runs, scale, profile } = given;
  const options = { runs, scale, profile, ...certificatesOf(given), outpost: outpostOf(given) };
  return { options, names: positionals };
}
