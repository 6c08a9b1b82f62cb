import { createHmac } from 'node:crypto';
import type { Product } from '@/lib/catalog/product';
import { randomText } from '@/lib/values/random-text';
import { DAY, unixSeconds } from '@/lib/values/time';

const SECRET_LENGTH = 64;
export const SECRET_OVERLAP_MS = DAY;
export const MAX_LIVE_SECRETS = 5;

export function newSecret(product: Product): string {
  return product.secretPrefix + randomText(SECRET_LENGTH);
}

export interface SigningKey {
  wholeSecret: Buffer;
  /** Standard Webhooks keys with the base64-decoded part after the prefix. */
  standardKey: Buffer;
  expiresAt: Date | null;
}

export function toSigningKey(secret: string, expiresAt: Date | null): SigningKey {
  return {
    wholeSecret: Buffer.from(secret),
    standardKey: Buffer.from(secret.slice(-SECRET_LENGTH), 'base64'),
    expiresAt,
  };
}

export interface Signable {
  id: string;
  type: string;
  body: Buffer;
}

/** The headers of an attempt made at `now`. `keys` are newest first. */
export function signedHeaders(
  product: Product,
  keys: readonly SigningKey[],
  { id, type, body }: Signable,
  now: Date,
): Record<string, string> {
  const timestamp = String(unixSeconds(now));
  const signatures = [`t=${timestamp}`];
  const standardSignatures: string[] = [];

  for (const key of keys) {
    if (key.expiresAt !== null && key.expiresAt <= now) continue;
    const own = createHmac('sha256', key.wholeSecret).update(`${timestamp}.`).update(body);
    signatures.push(`v1=${own.digest('hex')}`);
    const standard = createHmac('sha256', key.standardKey).update(`${id}.${timestamp}.`);
    standardSignatures.push(`v1,${standard.update(body).digest('base64')}`);
  }

  const prefix = product.headerPrefix;
  return {
    'Content-Type': 'application/json',
    'User-Agent': `${prefix}-Webhooks/1`,
    [`${prefix}-Signature`]: signatures.join(','),
    [`${prefix}-Event-Id`]: id,
    [`${prefix}-Event-Type`]: type,
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': standardSignatures.join(' '),
  };
}
