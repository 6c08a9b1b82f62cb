import type { AttemptResult } from './attempt';
import { chatUrl } from './chat';
import { productById, type Product } from '@/lib/catalog/product';
import { signedHeaders, toSigningKey, type Signable } from './http/signature';
import { SECOND } from '@/lib/values/time';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

export type SendableEndpoint = Pick<
  Row.Endpoint,
  'format' | 'urlEncrypted' | 'headersEncrypted'
> & {
  productId: string;
  /** Newest first. */
  secrets: Pick<Row.EndpointSecret, 'secretEncrypted' | 'expiresAt'>[];
};

/** The one way to an endpoint, so that deliveries and tests are signed and guarded alike. */
export interface Channel {
  product: Product;
  send(parcel: Signable, now: Date): Promise<AttemptResult>;
}

export function openChannel(ctx: Context, endpoint: SendableEndpoint): Channel {
  const { format, urlEncrypted, headersEncrypted } = endpoint;
  const product = productById(ctx.products, endpoint.productId);
  const keys = endpoint.secrets.map(({ secretEncrypted, expiresAt }) =>
    toSigningKey(ctx.cipher.decrypt(secretEncrypted), expiresAt),
  );

  const headersJson = headersEncrypted === null ? '{}' : ctx.cipher.decrypt(headersEncrypted);
  const target = ctx.sender.target({
    url: chatUrl(format, ctx.cipher.decrypt(urlEncrypted)),
    customHeaders: JSON.parse(headersJson) as Record<string, string>,
    timeoutMs: product.timeoutSeconds * SECOND,
  });

  return {
    product,
    send: (parcel, now) => target.post(signedHeaders(product, keys, parcel, now), parcel.body),
  };
}
