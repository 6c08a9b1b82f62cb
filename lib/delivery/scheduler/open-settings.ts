// An endpoint's settings as a worker uses them: decrypted, and with their product.
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { destinationOf, openEndpoint, type OpenEndpoint } from '@/lib/destinations';
import type { LaneSettings } from '../store/read-due';

export interface OpenSettings
  extends
    Pick<LaneSettings, 'productId' | 'externalId' | 'format' | 'environment' | 'urlOrigin'>,
    Pick<LaneSettings, 'epoch' | 'revision' | 'isStopped' | 'takesTurns' | 'needsSorting'> {
  product: Product;
  /** Null in poll mode, where a worker sends nothing. */
  endpoint: OpenEndpoint | null;
  /** The lower of its own limit and that of its format. */
  ratePerMinute: number | null;
}

export function openSettings(ctx: Context, stored: LaneSettings): OpenSettings {
  const { productId, externalId, format, environment, urlOrigin } = stored;
  const { epoch, revision, isStopped, takesTurns, needsSorting } = stored;
  const secrets = stored.secrets.map(({ expiresAt, ...secret }) => ({
    ...secret,
    expiresAt: expiresAt === null ? null : new Date(expiresAt),
  }));
  const limits = [stored.rateLimitPerMinute, destinationOf(format).ratePerMinute];
  const lowest = Math.min(...limits.map((limit) => limit ?? Infinity));

  return {
    ...{ productId, externalId, format, environment, urlOrigin },
    ...{ epoch, revision, isStopped, takesTurns, needsSorting },
    product: productById(ctx.products, productId),
    endpoint: stored.isPolled ? null : openEndpoint(ctx, { ...stored, secrets }),
    ratePerMinute: lowest === Infinity ? null : lowest,
  };
}
