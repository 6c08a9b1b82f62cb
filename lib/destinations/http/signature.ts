import { createHmac } from 'node:crypto';
import type { HeaderList } from './sender';
import type { Product } from '@/lib/catalog/product';
import { randomText } from '@/lib/values/random-text';
import { DAY, unixSeconds } from '@/lib/values/time';

const SECRET_LENGTH = 64;
export const SECRET_OVERLAP_MS = DAY;
export const MAX_LIVE_SECRETS = 5;

export function newSecret(product: Product): string {
  return product.secretPrefix + randomText(SECRET_LENGTH);
}

export interface SigningSecret {
  secret: string;
  expiresAt: Date | null;
}

/** One attempt's message. */
export interface Outgoing {
  id: string;
  type: string;
  body: Buffer;
  now: Date;
  isTest?: boolean;
}

/** Standard Webhooks keys with the base64-decoded part after the prefix. */
function standardKeyOf(secret: string): Buffer {
  return Buffer.from(secret.slice(-SECRET_LENGTH), 'base64');
}

/** `secrets` are newest first. */
export function signedHeaders(
  product: Product,
  secrets: readonly SigningSecret[],
  { id, type, body, now, isTest }: Outgoing,
): HeaderList {
  const timestamp = String(unixSeconds(now));
  const signatures = [`t=${timestamp}`];
  const standardSignatures: string[] = [];

  for (const { secret, expiresAt } of secrets) {
    if (expiresAt !== null && expiresAt <= now) continue;
    const own = createHmac('sha256', secret).update(`${timestamp}.`).update(body);
    signatures.push(`v1=${own.digest('hex')}`);
    const standard = createHmac('sha256', standardKeyOf(secret)).update(`${id}.${timestamp}.`);
    standardSignatures.push(`v1,${standard.update(body).digest('base64')}`);
  }

  const prefix = product.headerPrefix;
  const headers: HeaderList = [
    ['Content-Type', 'application/json'],
    ['User-Agent', `${prefix}-Webhooks/1`],
    [`${prefix}-Signature`, signatures.join(',')],
    [`${prefix}-Event-Id`, id],
    [`${prefix}-Event-Type`, type],
    ['webhook-id', id],
    ['webhook-timestamp', timestamp],
    ['webhook-signature', standardSignatures.join(' ')],
  ];
  if (isTest) headers.push([`${prefix}-Test`, 'true']);
  return headers;
}
