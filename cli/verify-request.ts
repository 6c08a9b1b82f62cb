// Verifies a request as a customer of its product would, for `postbode listen`.
import { timingSafeEqual } from 'node:crypto';
import {
  fillTemplate,
  parseTemplate,
  readingOf,
  type Product,
  type SignatureScheme,
} from '@/lib/catalog';
import { compileScheme, schemeKeyOf } from '@/lib/destinations';
import { unixSeconds } from '@/lib/values/time';
import { findFault } from '@/sdk/src/verify';
import type { Received } from './receiver';

const TOLERANCE_SECONDS = 300;

/** A request from a vendor's earlier sender has no prefix, and is known by its signature's header. */
export function findProductOf(received: Received, products: Product[]): Product | undefined {
  const has = (header: string): boolean => received.header(header) !== undefined;
  if (received.signature === undefined) {
    return products.find(({ signatures }) => signatures.some(({ header }) => has(header)));
  }
  const named = products.filter(({ headerPrefix }) => has(`${headerPrefix}-Event-Id`));
  return named.find(({ signatures }) => signatures.every(({ header }) => has(header))) ?? named[0];
}

function isSame(first: string, second: string): boolean {
  const [one, other] = [Buffer.from(first), Buffer.from(second)];
  return one.length === other.length && timingSafeEqual(one, other);
}

function findSchemeFault(
  product: Product,
  scheme: SignatureScheme,
  received: Received,
  secrets: string[],
): string | null {
  const { idHeader, time, piece } = readingOf(product, scheme);
  const needed = [scheme.header, idHeader, time?.header].filter((name) => typeof name === 'string');
  const missing = needed.find((name) => received.header(name) === undefined);
  if (missing !== undefined) return `The header ${missing} is missing.`;

  const read = (name: string): string => received.header(name) ?? '';
  const id = idHeader === null ? '' : read(idHeader);
  const timestamp = time === null ? '' : new RegExp(time.pattern).exec(read(time.header))?.[1];
  if (timestamp === undefined) return `The header ${time?.header} has no time in Unix seconds.`;

  const { header, separator } = scheme;
  const values = separator === undefined ? [read(header)] : read(header).split(separator);
  const sign = compileScheme(scheme);
  const isSigned = secrets.some((secret) => {
    const key = schemeKeyOf(scheme, { secret, prefixWhenGiven: product.secretPrefix });
    const signature = sign(key, { id, timestamp }, received.body);
    const expected = fillTemplate(parseTemplate(piece), { timestamp, signature });
    return values.some((value) => isSame(value.trim(), expected));
  });
  if (!isSigned) {
    const overlap =
      separator === undefined ? ' During an overlap, the oldest secret signs it.' : '';
    return `${header} does not match: the secret is another, or the body was altered.${overlap}`;
  }

  const distance = time === null ? 0 : Math.abs(unixSeconds(new Date()) - Number(timestamp));
  if (distance <= TOLERANCE_SECONDS) return null;
  return `The time of ${header} is ${distance} s from now: a replay, or a clock that is wrong.`;
}

/** Why the request is not genuine, or null. Every one of a product's own signatures must match. */
export function findRequestFault(
  product: Product | undefined,
  received: Received,
  secrets: string[],
): string | null {
  if (product === undefined || product.signatures.length === 0) {
    return findFault({ ...received, secret: secrets });
  }
  const faults = product.signatures.map((scheme) =>
    findSchemeFault(product, scheme, received, secrets),
  );
  return faults.find((fault) => fault !== null) ?? null;
}
