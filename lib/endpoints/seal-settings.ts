// The settings that may be credentials, encrypted for storing.
import { checkCustomHeaders } from '@/lib/destinations/http/custom-headers';
import type { Product } from '@/lib/catalog/product';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

export function sealUrl(
  ctx: Context,
  clean: { url: string; origin: string },
): Pick<Row.Endpoint, 'urlEncrypted' | 'urlOrigin'> {
  return { urlEncrypted: ctx.cipher.encrypt(clean.url), urlOrigin: clean.origin };
}

/** For a secret that the caller chose. Its keys are found otherwise than those of our own. */
export function sealGivenSecret(
  ctx: Context,
  product: Product,
  secret: string,
): Pick<Row.EndpointSecret, 'secretEncrypted' | 'prefixWhenGiven'> {
  return { secretEncrypted: ctx.cipher.encrypt(secret), prefixWhenGiven: product.secretPrefix };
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
