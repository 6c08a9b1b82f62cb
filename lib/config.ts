// The only reader of the environment, besides the OpenTelemetry SDK.
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { isSharedIssuer } from '@/lib/values/oidc-issuer';
import { SetupError } from '@/lib/values/setup-error';
import { packageRoot } from '@/lib/platform/package-root';

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The operator vouches for every address of which the provider does not say if it is verified. */
  trustsEmail: boolean;
}

export interface Config {
  port: number;
  host: string;
  /** Where a worker serves its health and metrics. Null: nowhere. */
  workerPort: number | null;
  /** An origin, without a trailing slash. */
  publicUrl: string;
  databaseUrl: string;
  /** The most that one process opens. */
  databaseConnections: number;
  secret: string;
  productsDir: string;
  /** Exact origins, as `URL.origin` spells them. */
  allowedOrigins: ReadonlySet<string>;
  /** The HTTP proxy that every request to a receiver goes through. */
  proxyUrl: string | null;
  metricsToken: string | null;
  smtpUrl: string | null;
  mailFrom: string;
  oidc: OidcConfig | null;
  logLevel: string;
  /** The OTLP protocol in which traces are exported. Null: they are off. */
  traceProtocol: string | null;
  /**
   * How long a worker may send from memory without asking the database, and so how long a
   * withdrawal waits to answer. No variable sets it, as all processes must agree.
   */
  readAheadMs: number;
}

/** What the environment says. The data folder supplies the database and secret that it leaves out. */
export interface Settings extends Omit<Config, 'databaseUrl' | 'secret'> {
  databaseUrl: string | null;
  secret: string | null;
  /** For `postbode secret change`. */
  newSecret: string | null;
  /** For `postbode import --from-svix`. */
  svixToken: string | null;
  dataDir: string;
}

export type Variables = Readonly<Record<string, string | undefined>>;

const OIDC_NAMES = ['OIDC_ISSUER', 'OIDC_CLIENT_ID', 'OIDC_CLIENT_SECRET'] as const;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];
const MAKE_A_SECRET = 'make one with: openssl rand -base64 36';

function isUrl(text: string, protocols: string[]): boolean {
  return URL.canParse(text) && protocols.includes(new URL(text).protocol);
}

function isOrigin(text: string): boolean {
  if (!isUrl(text, ['http:', 'https:']) || text.includes('*')) return false;
  const url = new URL(text);
  return url.href === `${url.origin}/`;
}

function isProxyUrl(text: string): boolean {
  if (!isUrl(text, ['http:', 'https:'])) return false;
  const { pathname, search, hash, username, password } = new URL(text);
  try {
    decodeURIComponent(`${username}:${password}`);
  } catch {
    return false;
  }
  return pathname + search + hash === '/';
}

// No message repeats a value, which may hold a password.
const port = z
  .string()
  .refine((text) => /^[1-9]\d*$/.test(text) && Number(text) < 65536, 'must be from 1 to 65535')
  .transform(Number);
const connections = z
  .string()
  .refine((text) => /^\d{1,3}$/.test(text) && Number(text) >= 5, 'must be from 5 to 999')
  .transform(Number);
const origin = z
  .string()
  .trim()
  .refine(isOrigin, 'must be a scheme, a host and at most a port, such as https://example.com:8443')
  .transform((text) => new URL(text).origin);
const secret = z.string().min(32, `must have 32 characters or more; ${MAKE_A_SECRET}`);

function serverUrl(protocols: string[], example: string): z.ZodString {
  const message = `must be a URL such as ${example}, with any # / ? in a password percent-encoded`;
  // A URL for a Unix socket has a user but no host, which pg takes and the URL standard does not.
  return z.string().refine((text) => isUrl(text.replace('@/', '@socket/'), protocols), message);
}

const variablesSchema = z.object({
  PORT: port.default(3000),
  HOST: z.string().default('127.0.0.1'),
  PUBLIC_URL: origin.optional(),
  DATABASE_URL: serverUrl(['postgres:', 'postgresql:'], 'postgres://user:pass@host/db').optional(),
  // A web process, a worker and a command then fit in 20, of which PostgreSQL reserves 3.
  POSTBODE_DB_CONNECTIONS: connections.default(8),
  POSTBODE_SECRET: secret.optional(),
  POSTBODE_NEW_SECRET: secret.optional(),
  SVIX_TOKEN: z.string().trim().optional(),
  POSTBODE_DATA_DIR: z.string().default('.postbode'),
  POSTBODE_PRODUCTS: z.string().optional(),
  POSTBODE_ALLOWED_ORIGINS: z
    .string()
    .transform((list) => list.split(',').filter((item) => item.trim() !== ''))
    .pipe(z.array(origin))
    .default([]),
  POSTBODE_PROXY_URL: z
    .string()
    .refine(
      isProxyUrl,
      'must be a URL such as http://user:pass@proxy.internal:3128, with any # / ? % in a password percent-encoded',
    )
    .optional(),
  POSTBODE_METRICS_TOKEN: z.string().regex(/^\S+$/, 'must have no spaces').optional(),
  POSTBODE_WORKER_PORT: port.optional(),
  SMTP_URL: serverUrl(['smtp:', 'smtps:'], 'smtps://user:pass@host:465').optional(),
  MAIL_FROM: z
    .string()
    .regex(/^.*[^\s@<]@[^\s@]+$/, 'must be an address, such as Acme <webhooks@example.com>')
    .optional(),
  OIDC_ISSUER: z
    .url({ protocol: /^https?$/, error: "must be the provider's URL" })
    // Providers show the URL of the discovery document more often than the issuer's own.
    .transform((url) => url.replace(/\/\.well-known\/openid-configuration$/, ''))
    .optional(),
  OIDC_CLIENT_ID: z.string().optional(),
  OIDC_CLIENT_SECRET: z.string().optional(),
  OIDC_TRUST_EMAIL: z.stringbool('must be true or false').default(false),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .refine((level) => LOG_LEVELS.includes(level), `must be one of ${LOG_LEVELS.join(', ')}`)
    .default('info'),
});

/** Kubernetes sets POSTBODE_WORKER_PORT to such a value for a service named postbode-worker. */
const SERVICE_LINK = /^tcp:\/\//;

/** An empty variable counts as unset, as compose files and .env templates leave them so. */
function givenVariables(variables: Variables): Variables {
  const trimmed = Object.entries(variables).map(([name, value]) => [name, value?.trim()] as const);
  return Object.fromEntries(
    trimmed.filter(
      ([name, value]) => value && !(name.endsWith('_PORT') && SERVICE_LINK.test(value)),
    ),
  );
}

/** As in libpq, these variables stand in for parameters that the URL leaves out. */
function withLibpqVariables(url: string, given: Variables): string {
  let complete = url;
  for (const name of ['sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'options']) {
    const value = given[`PG${name.toUpperCase()}`];
    if (value === undefined || new RegExp(`[?&]${name}=`).test(url)) continue;
    complete += `${complete.includes('?') ? '&' : '?'}${name}=${encodeURIComponent(value)}`;
  }
  return complete;
}

function missingCompanions(given: Variables): string[] {
  const faults: string[] = [];
  if (given.DATABASE_URL !== undefined && given.POSTBODE_SECRET === undefined) {
    faults.push(`POSTBODE_SECRET is needed with DATABASE_URL; ${MAKE_A_SECRET}`);
  }
  const oidcName = OIDC_NAMES.find((name) => name in given);
  for (const name of OIDC_NAMES) {
    if (oidcName !== undefined && !(name in given))
      faults.push(`${name} is needed with ${oidcName}`);
  }
  return faults;
}

function oidcConfig(data: z.infer<typeof variablesSchema>): OidcConfig | null {
  const { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: clientId, OIDC_CLIENT_SECRET: clientSecret } = data;
  if (!issuer || !clientId || !clientSecret) return null;
  if (data.OIDC_TRUST_EMAIL && isSharedIssuer(issuer)) {
    throw new SetupError(
      "OIDC_TRUST_EMAIL is for an issuer whose accounts you control, and anyone can get one at this OIDC_ISSUER. Unset it, or name your own tenant's issuer",
    );
  }
  return { issuer, clientId, clientSecret, trustsEmail: data.OIDC_TRUST_EMAIL };
}

/** Naming a collector, or the OTLP exporter, switches traces on. */
function traceProtocol(given: Variables): string | null {
  const collector = given.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? given.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporters = given.OTEL_TRACES_EXPORTER ?? (collector === undefined ? 'none' : 'otlp');
  const isDisabled = given.OTEL_SDK_DISABLED?.toLowerCase() === 'true';
  if (
    isDisabled ||
    !exporters
      .toLowerCase()
      .split(/\s*,\s*/)
      .includes('otlp')
  )
    return null;

  const protocol = given.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? given.OTEL_EXPORTER_OTLP_PROTOCOL;
  return protocol?.toLowerCase() ?? 'http/protobuf';
}

function describeIssue({ path: [name, item], message }: z.core.$ZodIssue): string {
  return `${String(name)}${typeof item === 'number' ? `, item ${item + 1},` : ''} ${message}`;
}

/** Throws a SetupError with a line for each fault. */
export function readSettings(variables: Variables = process.env): Settings {
  const given = givenVariables(variables);
  const { data, error } = variablesSchema.safeParse(given);
  const faults = [...(error?.issues.map(describeIssue) ?? []), ...missingCompanions(given)];
  if (data === undefined || faults.length > 0) throw new SetupError(faults.join('\n'));

  const publicUrl = data.PUBLIC_URL ?? new URL(`http://localhost:${data.PORT}`).origin;
  return {
    port: data.PORT,
    host: data.HOST,
    workerPort: data.POSTBODE_WORKER_PORT ?? null,
    publicUrl,
    databaseUrl: data.DATABASE_URL ? withLibpqVariables(data.DATABASE_URL, given) : null,
    databaseConnections: data.POSTBODE_DB_CONNECTIONS,
    secret: data.POSTBODE_SECRET ?? null,
    newSecret: data.POSTBODE_NEW_SECRET ?? null,
    svixToken: data.SVIX_TOKEN ?? null,
    dataDir: resolve(data.POSTBODE_DATA_DIR),
    productsDir: resolve(data.POSTBODE_PRODUCTS ?? join(packageRoot(), 'products')),
    allowedOrigins: new Set(data.POSTBODE_ALLOWED_ORIGINS),
    proxyUrl: data.POSTBODE_PROXY_URL ?? null,
    metricsToken: data.POSTBODE_METRICS_TOKEN ?? null,
    smtpUrl: data.SMTP_URL ?? null,
    mailFrom: data.MAIL_FROM ?? `webhooks@${new URL(publicUrl).hostname}`,
    oidc: oidcConfig(data),
    readAheadMs: 2000,
    logLevel: data.LOG_LEVEL,
    traceProtocol: traceProtocol(given),
  };
}

const relaySchema = z.object({
  OUTBOX_DATABASE_URL: serverUrl(['postgres:', 'postgresql:'], 'postgres://user:pass@host/db'),
  POSTBODE_URL: z
    .string()
    .refine(
      (text) => isUrl(text, ['http:', 'https:']) && !text.includes('@'),
      'must be the address of Postbode, such as https://hooks.example.com',
    ),
  POSTBODE_KEY: z.string().regex(/^[!-~]+$/, 'must be an API key that may publish'),
  LOG_LEVEL: variablesSchema.shape.LOG_LEVEL,
});

export interface RelaySettings {
  databaseUrl: string;
  url: string;
  key: string;
  logLevel: string;
}

/** For `postbode outbox relay`. Throws a SetupError with a line for each fault. */
export function readRelaySettings(variables: Variables = process.env): RelaySettings {
  const given = givenVariables(variables);
  const { data, error } = relaySchema.safeParse(given, { error: () => 'is needed' });
  if (data === undefined) throw new SetupError(error.issues.map(describeIssue).join('\n'));
  return {
    databaseUrl: withLibpqVariables(data.OUTBOX_DATABASE_URL, given),
    url: data.POSTBODE_URL,
    key: data.POSTBODE_KEY,
    logLevel: data.LOG_LEVEL,
  };
}

/** This process's environment with some changes, to hand to another. */
export function variablesWith(changes: Variables): NodeJS.ProcessEnv {
  return { ...process.env, ...changes };
}

/** Where to look for programs. */
export function searchPath(): string {
  return process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin';
}

/** For libraries that take their settings from the environment alone. */
export function exportVariables(changes: Variables): void {
  Object.assign(process.env, changes);
}
