// The credentials with which an endpoint's receiver knows us: a client certificate, and OAuth.
import { z } from 'zod';
import { canonicalName, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import {
  cleanEndpointUrl,
  describeCertificate,
  readClientCertificate,
  type ClientCertificate,
  type OAuthSettings,
} from '@/lib/destinations';
import type { Row } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import { storableText } from '@/lib/values/parse-input';
import { isRefusal, Refusal } from '@/lib/values/refusal';

const MAX_PEM_LENGTH = 32_768;
const MAX_TEXT_LENGTH = 2048;

const pem = z.string().max(MAX_PEM_LENGTH, `must be at most ${MAX_PEM_LENGTH} characters`);
const text = storableText
  .trim()
  .max(MAX_TEXT_LENGTH, `must be at most ${MAX_TEXT_LENGTH} characters`);

export const securityInput = {
  client_certificate: z
    .strictObject({
      cert: pem.describe('PEM, with any intermediate certificates.'),
      key: pem.nullish().describe('PEM, not encrypted. Leave it out if cert holds it too.'),
    })
    .nullish()
    .describe('Write-only. For mutual TLS. Null removes it.'),
  oauth2: z
    .strictObject({
      token_url: z.string().describe("It follows the rules of an endpoint's URL."),
      client_id: text.min(1, 'must not be empty'),
      client_secret: text.min(1, 'must not be empty'),
      scope: text.nullish().describe('Separated by spaces.'),
      audience: text.nullish().describe('For providers that ask for one.'),
    })
    .nullish()
    .describe('Write-only. Gets a bearer token by client credentials. Null removes it.'),
};

type Wanted = z.output<z.ZodObject<typeof securityInput>>;

export interface SecuritySettings {
  client_certificate: ClientCertificate | null;
  oauth2: OAuthSettings | null;
}

export const noSecurity = { client_certificate: null, oauth2: null } satisfies SecuritySettings;

/** What anyone who sees the endpoint may know. A version changes whenever its setting is saved. */
export interface SecurityView {
  clientCertificate: { subject: string; expiresAt: Date; version: string } | null;
  oauth2: { tokenOrigin: string; version: string } | null;
}

type Columns = Pick<
  Row.Endpoint,
  | 'certificateEncrypted'
  | 'certificateSubject'
  | 'certificateExpiresAt'
  | 'oauth2Encrypted'
  | 'oauth2Origin'
>;

function checkTokenUrl(ctx: Context, product: Product, typed: string): string {
  try {
    return cleanEndpointUrl(typed, ctx.config.allowedOrigins, product.ports).url;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const details = { ...error.details, field: 'oauth2' };
    throw new Refusal(error.code, `oauth2.token_url: ${error.message}`, details);
  }
}

/** The settings as they are saved. What is left out is none. */
export function checkSecurity(
  ctx: Context,
  product: Product,
  wanted: Wanted,
  mayBeOld = false,
): SecuritySettings {
  const { client_certificate: certificate, oauth2 } = wanted;
  const checked: SecuritySettings = { ...noSecurity };
  const now = mayBeOld ? null : ctx.clock.now();
  if (certificate) checked.client_certificate = readClientCertificate(certificate, now);
  if (oauth2) {
    checked.oauth2 = {
      token_url: checkTokenUrl(ctx, product, oauth2.token_url),
      client_id: oauth2.client_id,
      client_secret: oauth2.client_secret,
      scope: oauth2.scope?.replace(/\s+/g, ' ') || null,
      audience: oauth2.audience || null,
    };
  }
  return checked;
}

/** For an endpoint that uses OAuth, whose token takes that header. */
export function refuseOtherAuthorization(product: Product, customNames: string[]): void {
  const isAuthorization = (name: string): boolean => canonicalName(name) === 'authorization';
  const signatureNames = product.signatures.map(({ header }) => header);

  if (customNames.some(isAuthorization)) {
    const message = 'oauth2: its token clashes with the custom Authorization header. Remove one.';
    throw new Refusal('invalid_request', message, { field: 'oauth2', reason: 'oauth2_clash' });
  }
  if ([...Object.keys(product.headers), ...signatureNames].some(isAuthorization)) {
    const message = `oauth2: ${product.name} sends an Authorization header of its own.`;
    throw new Refusal('invalid_request', message, { field: 'oauth2', reason: 'oauth2_taken' });
  }
}

/** Pointing the endpoint at another server would lend that server the credentials. */
export function refuseIfSecurityWouldMove(row: Row.Endpoint, wanted: Wanted, origin: string): void {
  if (origin === row.urlOrigin) return;

  const saved = { client_certificate: row.certificateEncrypted, oauth2: row.oauth2Encrypted };
  for (const field of ['client_certificate', 'oauth2'] as const) {
    if (saved[field] === null || wanted[field] !== undefined) continue;
    const message = `${field}: it does not follow the URL to another origin. Give it again, or null to remove it.`;
    throw new Refusal('invalid_request', message, { field, reason: 'credentials_stay' });
  }
}

/** The columns of the settings that are given. */
export function sealSecurity(ctx: Context, settings: Partial<SecuritySettings>): Partial<Columns> {
  const { client_certificate: certificate, oauth2 } = settings;
  const seal = (value: object | null): string | null =>
    value && ctx.cipher.encrypt(JSON.stringify(value));
  const columns: Partial<Columns> = {};

  if (certificate !== undefined) {
    const facts = certificate && describeCertificate(certificate);
    columns.certificateEncrypted = seal(certificate);
    columns.certificateSubject = facts?.subject ?? null;
    columns.certificateExpiresAt = facts?.expiresAt ?? null;
  }
  if (oauth2 !== undefined) {
    columns.oauth2Encrypted = seal(oauth2);
    columns.oauth2Origin = oauth2 && new URL(oauth2.token_url).origin;
  }
  return columns;
}

/** The columns that an update writes. What it leaves out stays as it is. */
export function toSecurityChanges(
  ctx: Context,
  product: Product,
  wanted: Wanted,
): Partial<Columns> {
  const checked = checkSecurity(ctx, product, wanted);
  return sealSecurity(ctx, {
    client_certificate: wanted.client_certificate && checked.client_certificate,
    oauth2: wanted.oauth2 && checked.oauth2,
  });
}

export function toSecurityView(row: Columns): SecurityView {
  const { certificateEncrypted, certificateExpiresAt: expiresAt, oauth2Encrypted } = row;
  const view: SecurityView = { clientCertificate: null, oauth2: null };
  if (certificateEncrypted !== null && expiresAt !== null) {
    const subject = row.certificateSubject ?? '';
    view.clientCertificate = { subject, expiresAt, version: hashToken(certificateEncrypted) };
  }
  if (oauth2Encrypted !== null) {
    view.oauth2 = { tokenOrigin: row.oauth2Origin ?? '', version: hashToken(oauth2Encrypted) };
  }
  return view;
}
