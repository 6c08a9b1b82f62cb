// Reads DATABASE_URL as libpq and Prisma do, where node-postgres would read it otherwise.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { messageOf } from '../read-error';

export const DEFAULT_SCHEMA = 'public';

/** pg-boss takes no longer name, and none of the characters that would need escaping. */
const SCHEMA_NAME = /^[\w-]{1,50}$/;

/** node-postgres must not see these, as it would let them replace what we make of them. */
const OWN_PARAMETERS = /^(ssl|sslmode|sslrootcert|sslcert|sslkey|options|schema)(=|$)/;

/** `-c name=value` or `--name=value`, where a backslash keeps a space in the value. */
const SETTING_OPTION = /(?:^|\s)(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)/g;

export type Encryption = ConnectionOptions | false;

export interface DatabaseAddress {
  client: pg.ClientConfig;
  /** The ways to connect that `sslmode` allows, the preferred one first. */
  encryptions: Encryption[];
  schema: string;
  /** From `?options=`. They are set after connecting, as PgBouncer refuses them before. */
  settings: Record<string, string>;
}

function readNamedFile(parameters: URLSearchParams, name: string): string | undefined {
  const path = parameters.get(name);
  try {
    return path ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    throw new SetupError(`The ${name} in DATABASE_URL cannot be read: ${messageOf(error)}`);
  }
}

/** Undefined stands for the authorities that Node trusts. */
function readAuthority(parameters: URLSearchParams): string | undefined {
  if (parameters.get('sslrootcert') === 'system') return undefined;
  if (parameters.get('sslrootcert')) return readNamedFile(parameters, 'sslrootcert');
  const usualPath = join(homedir(), '.postgresql', 'root.crt');
  return existsSync(usualPath) ? readFileSync(usualPath, 'utf8') : undefined;
}

function readSslMode(parameters: URLSearchParams): string {
  const mode = parameters.get('sslmode');
  if (parameters.get('sslrootcert') === 'system') {
    if (!mode || mode === 'verify-full') return 'verify-full';
    throw new SetupError('With sslrootcert=system, DATABASE_URL needs sslmode=verify-full.');
  }
  if (mode) return mode;

  // `ssl` is node-postgres's own parameter, and keeps its meaning there.
  const ssl = parameters.get('ssl') ?? '';
  if (['true', '1'].includes(ssl)) return 'verify-full';
  if (['false', '0'].includes(ssl)) return 'disable';
  return ssl || parameters.has('sslrootcert') || parameters.has('sslcert') ? 'require' : 'prefer';
}

function readEncryptions(parameters: URLSearchParams): Encryption[] {
  const mode = readSslMode(parameters);
  if (mode === 'disable' || parameters.get('host')?.startsWith('/')) return [false];

  const ca = readAuthority(parameters);
  const cert = readNamedFile(parameters, 'sslcert');
  const key = readNamedFile(parameters, 'sslkey');
  const identity = { cert, key, passphrase: parameters.get('sslpassword') ?? undefined };
  const unverified = { ...identity, rejectUnauthorized: false };
  const verified = { ...identity, ca, rejectUnauthorized: true };
  const underAnyName = { ...verified, checkServerIdentity: () => undefined };

  switch (mode) {
    case 'allow':
      return [false, unverified];
    case 'prefer':
      return [unverified, false];
    case 'no-verify':
      return [unverified];
    case 'require':
      return [ca === undefined ? unverified : underAnyName];
    case 'verify-ca':
      if (ca !== undefined) return [underAnyName];
      throw new SetupError('With sslmode=verify-ca, DATABASE_URL needs sslrootcert.');
    case 'verify-full':
      return [verified];
    default:
      throw new SetupError(
        'The sslmode in DATABASE_URL must be disable, allow, prefer, require, verify-ca or verify-full.',
      );
  }
}

function readSettings(options: string): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const [, name = '', value = ''] of options.matchAll(SETTING_OPTION)) {
    settings[name.toLowerCase().replaceAll('-', '_')] = value.replace(/\\(.)/g, '$1');
  }
  return settings;
}

function firstSchemaOf(searchPath = ''): string | undefined {
  return searchPath
    .split(',')
    .map((name) => name.trim())
    .map((name) => (name.startsWith('"') ? name.slice(1, -1) : name.toLowerCase()))
    .find((name) => name !== '' && name !== '$user');
}

/** Throws a SetupError that names the parameter at fault. */
export function readDatabaseUrl(url: string): DatabaseAddress {
  const [server = '', query = ''] = url.split(/\?(.*)/);
  const parameters = new URLSearchParams(query);
  const others = query.split('&').filter((pair) => !OWN_PARAMETERS.test(pair));
  const options = parameters.get('options') ?? '';
  const settings = readSettings(options);

  const schema = parameters.get('schema') || firstSchemaOf(settings.search_path) || DEFAULT_SCHEMA;
  if (!SCHEMA_NAME.test(schema)) {
    throw new SetupError('The schema in DATABASE_URL must be at most 50 letters, digits, _ or -.');
  }

  return {
    client: {
      connectionString: `${server}?${others.join('&')}`,
      // What is no setting is meant for the provider's router, such as Neon's `endpoint=`.
      options: options.replace(SETTING_OPTION, '').trim(),
      enableChannelBinding: parameters.get('channel_binding') !== 'disable',
    },
    encryptions: readEncryptions(parameters),
    schema,
    settings,
  };
}
