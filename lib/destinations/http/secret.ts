// An endpoint's secrets, and the keys that follow from them.
import { BASE64, STANDARD_SECRET_PREFIX, type Product, type SignatureScheme } from '@/lib/catalog';
import { randomText } from '@/lib/values/random-text';
import { DAY } from '@/lib/values/time';

const SECRET_LENGTH = 64;
export const SECRET_OVERLAP_MS = DAY;
export const MAX_LIVE_SECRETS = 5;

export function newSecret(product: Product): string {
  return product.secretPrefix + randomText(SECRET_LENGTH);
}

export interface SigningSecret {
  secret: string;
  /**
   * The product's secret prefix at the time that the secret was given, or null for one that was
   * made here. Either way, a later change of the prefix leaves its keys as they are.
   */
  prefixWhenGiven: string | null;
  expiresAt: Date | null;
}

type KeyedSecret = Omit<SigningSecret, 'expiresAt'>;

function decodedKeyOf(
  { secret, prefixWhenGiven }: KeyedSecret,
  morePrefixes: string[],
): Buffer | string {
  if (prefixWhenGiven === null) return Buffer.from(secret.slice(-SECRET_LENGTH), 'base64');

  for (const prefix of [prefixWhenGiven, STANDARD_SECRET_PREFIX, ...morePrefixes]) {
    const rest = secret.slice(prefix.length);
    if (secret.startsWith(prefix) && BASE64.test(rest)) return Buffer.from(rest, 'base64');
  }
  return secret;
}

/** The base64 after a prefix, where the secret has that form, and else its own bytes. */
export function standardKeyOf(secret: KeyedSecret): Buffer | string {
  return decodedKeyOf(secret, []);
}

/** A scheme that says `base64` also decodes a secret that has no prefix. */
export function schemeKeyOf(scheme: SignatureScheme, secret: KeyedSecret): Buffer | string {
  return scheme.key === 'text' ? secret.secret : decodedKeyOf(secret, ['']);
}
