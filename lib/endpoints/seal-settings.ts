// The settings that may be credentials, encrypted for storing.
import { checkCustomHeaders, openCredentials } from '@/lib/destinations';
import type { Product } from '@/lib/catalog';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import type { EndpointSettings } from './endpoint-settings';
import { toPlainSettings } from './plain-settings';

export function sealUrl(
  ctx: Context,
  clean: { url: string; origin: string },
): Pick<Row.Endpoint, 'urlEncrypted' | 'urlOrigin'> {
  return { urlEncrypted: ctx.cipher.encrypt(clean.url), urlOrigin: clean.origin };
}

export interface NewSecret {
  secret: string;
  /** The caller chose it, and no answer repeats it. */
  isSecretGiven: boolean;
}

/** The keys of a given secret are found otherwise than those of our own. */
export function sealSecret(
  ctx: Context,
  product: Product,
  { secret, isSecretGiven }: NewSecret,
): Pick<Row.EndpointSecret, 'secretEncrypted' | 'prefixWhenGiven'> {
  return {
    secretEncrypted: ctx.cipher.encrypt(secret),
    prefixWhenGiven: isSecretGiven ? product.secretPrefix : null,
  };
}

export function sealHeaders(
  ctx: Context,
  product: Product,
  typed: Record<string, string> | null | undefined,
): Pick<Row.Endpoint, 'headersEncrypted' | 'headerNames'> {
  const headers = checkCustomHeaders(product, typed ?? {});
  const headerNames = Object.keys(headers);
  const headersEncrypted =
    headerNames.length === 0 ? null : ctx.cipher.encrypt(JSON.stringify(headers));
  return { headerNames, headersEncrypted };
}

/** Without `newest`, as for a deleted endpoint, the secret is empty. */
export function openSettings(
  ctx: Context,
  row: Row.Endpoint,
  newest: Row.EndpointSecret | undefined,
): EndpointSettings {
  const open = (encrypted: string | null | undefined): string =>
    encrypted ? ctx.cipher.decrypt(encrypted) : '';
  return {
    url: open(row.urlEncrypted),
    secret: open(newest?.secretEncrypted),
    environment: row.environment,
    format: row.format,
    mode: row.mode,
    summary_minutes: row.summaryMinutes,
    event_types: row.eventTypes.length > 0 ? row.eventTypes : null,
    headers: JSON.parse(open(row.headersEncrypted) || '{}') as Record<string, string>,
    ...openCredentials(ctx, row),
    ...toPlainSettings(row),
  };
}
