// The one way to an endpoint, so that deliveries and tests are signed and guarded alike.
import type { AttemptResult } from './attempt';
import type { ClientCertificate } from './credentials/client-certificate';
import type { OAuthSettings } from './credentials/request-token';
import { destinationOf } from './destination';
import { withoutReservedHeaders } from './http/custom-headers';
import type { SigningSecret } from './http/secret';
import type { Hint, Target } from './http/sender';
import { signedHeaders, type Outgoing } from './http/signature';
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import type { Row } from '@/lib/platform/database/database';
import { SECOND } from '@/lib/values/time';

export type { Outgoing };

export type SendableEndpoint = Pick<
  Row.Endpoint,
  'format' | 'urlEncrypted' | 'headersEncrypted' | 'certificateEncrypted' | 'oauth2Encrypted'
> & {
  productId: string;
  /** Newest first. */
  secrets: Pick<Row.EndpointSecret, 'secretEncrypted' | 'prefixWhenGiven' | 'expiresAt'>[];
};

/** An endpoint with its settings decrypted. It holds no connection, and needs no closing. */
export interface OpenEndpoint {
  readonly product: Product;
  /**
   * Calls `start` once, when the request gets a connection or begins to open one, which may be
   * before `send` returns. The timeout and the duration count from then. If `start` gives null,
   * nothing is sent and the result is null. Only a fault of ours rejects.
   */
  send(start: () => Outgoing, hint: Hint): Promise<AttemptResult>;
  send(start: () => Outgoing | null, hint: Hint): Promise<AttemptResult | null>;
}

/** A class, so that the worker's many endpoints share their method. */
class HttpEndpoint implements OpenEndpoint {
  constructor(
    readonly product: Product,
    private readonly secrets: readonly SigningSecret[],
    private readonly target: Target,
  ) {}

  send(start: () => Outgoing, hint: Hint): Promise<AttemptResult>;
  send(start: () => Outgoing | null, hint: Hint): Promise<AttemptResult | null>;
  send(start: () => Outgoing | null, hint: Hint): Promise<AttemptResult | null> {
    return this.target.post(() => {
      const outgoing = start();
      if (outgoing === null) return null;
      return { headers: signedHeaders(this.product, this.secrets, outgoing), body: outgoing.body };
    }, hint);
  }
}

/** A chat service refuses another type of JSON, and credentials besides those in its URL. */
function forChat(product: Product): Product {
  const isHarmless = (name: string): boolean => !/^(content-type|authorization)$/i.test(name);
  const headers = Object.entries(product.headers).filter(([name]) => isHarmless(name));
  const signatures = product.signatures.filter(({ header }) => isHarmless(header));
  return { ...product, headers: Object.fromEntries(headers), signatures };
}

/** By their names in the API. */
export function openCredentials(
  { cipher }: Context,
  row: Pick<Row.Endpoint, 'certificateEncrypted' | 'oauth2Encrypted'>,
): { client_certificate: ClientCertificate | null; oauth2: OAuthSettings | null } {
  const open = (encrypted: string | null): unknown =>
    encrypted ? JSON.parse(cipher.decrypt(encrypted)) : null;
  return {
    client_certificate: open(row.certificateEncrypted) as ClientCertificate | null,
    oauth2: open(row.oauth2Encrypted) as OAuthSettings | null,
  };
}

export function openEndpoint(ctx: Context, endpoint: SendableEndpoint): OpenEndpoint {
  const { format, urlEncrypted, headersEncrypted } = endpoint;
  const product = productById(ctx.products, endpoint.productId);
  const secrets = endpoint.secrets.map(({ secretEncrypted, prefixWhenGiven, expiresAt }) => ({
    secret: ctx.cipher.decrypt(secretEncrypted),
    prefixWhenGiven,
    expiresAt,
  }));

  const headersJson = headersEncrypted === null ? '{}' : ctx.cipher.decrypt(headersEncrypted);
  const { client_certificate: clientCertificate, oauth2 } = openCredentials(ctx, endpoint);
  const destination = destinationOf(format);
  const target = ctx.sender.target({
    url: destination.postUrl(ctx.cipher.decrypt(urlEncrypted)),
    ports: product.ports,
    customHeaders: withoutReservedHeaders(
      product,
      JSON.parse(headersJson) as Record<string, string>,
    ),
    signingSecrets: secrets.map(({ secret }) => secret),
    clientCertificate,
    // No two encryptions give the same text, so it tells this endpoint's settings from all others.
    oauth2: oauth2 && { id: String(endpoint.oauth2Encrypted), settings: oauth2, clock: ctx.clock },
    timeoutMs: product.timeoutSeconds * SECOND,
  });
  return new HttpEndpoint(destination.isChat ? forChat(product) : product, secrets, target);
}
