// The headers of an attempt: those that every product sends, and those of its own wire format.
import { createHmac } from 'node:crypto';
import { schemeKeyOf, standardKeyOf, type SigningSecret } from './secret';
import type { HeaderList } from './sender';
import {
  fillTemplate,
  parseTemplate,
  type Product,
  type SignatureScheme,
  type TemplatePart,
} from '@/lib/catalog';
import { unixSeconds } from '@/lib/values/time';
import { toMessageId } from '@/lib/values/svix-ids';

/** One attempt's message. */
export interface Outgoing {
  id: string;
  type: string;
  body: Buffer;
  now: Date;
  isTest?: boolean;
}

interface Stamp {
  id: string;
  timestamp: string;
}

type Sign = (key: Buffer | string, stamp: Stamp, body: Buffer) => string;

interface Compiled {
  headers: [name: string, value: TemplatePart[]][];
  signatures: { scheme: SignatureScheme; sign: Sign; value: TemplatePart[] }[];
}

/** The function that it returns gives the encoded HMAC, without the header's text around it. */
export function compileScheme({ algorithm, encoding, signs }: SignatureScheme): Sign {
  const [before = [], after = []] = signs.split('{body}').map(parseTemplate);
  return (key, stamp, body) =>
    createHmac(algorithm, key)
      .update(fillTemplate(before, stamp))
      .update(body)
      .update(fillTemplate(after, stamp))
      .digest(encoding);
}

function compile(product: Product): Compiled {
  const prefix = product.headerPrefix;
  const templates: HeaderList = [
    ['Content-Type', 'application/json'],
    ['User-Agent', `${prefix}-Webhooks/1`],
    [`${prefix}-Event-Id`, '{id}'],
    [`${prefix}-Event-Type`, '{type}'],
    ['webhook-id', '{id}'],
    ['webhook-timestamp', '{timestamp}'],
    ...Object.entries(product.headers),
  ];
  // The product's own Content-Type or User-Agent takes the place of the usual one.
  const byName = new Map(templates.map((header) => [header[0].toLowerCase(), header]));
  return {
    headers: [...byName.values()].map(([name, value]) => [name, parseTemplate(value)]),
    signatures: product.signatures.map((scheme) => {
      return { scheme, sign: compileScheme(scheme), value: parseTemplate(scheme.value) };
    }),
  };
}

/** A changed product file gives a new Product, and so is compiled anew. */
const compiledProducts = new WeakMap<Product, Compiled>();

function compiledOf(product: Product): Compiled {
  let compiled = compiledProducts.get(product);
  if (compiled === undefined) {
    compiled = compile(product);
    compiledProducts.set(product, compiled);
  }
  return compiled;
}

function standardSignature(
  secrets: readonly SigningSecret[],
  { id, timestamp }: Stamp,
  body: Buffer,
): string {
  const signatures = secrets.map((secret) => {
    const hmac = createHmac('sha256', standardKeyOf(secret)).update(`${id}.${timestamp}.`);
    return `v1,${hmac.update(body).digest('base64')}`;
  });
  return signatures.join(' ');
}

/** Standard Webhooks under Svix's names, and with the id as Svix's API gives it. */
function svixHeaders(secrets: readonly SigningSecret[], stamp: Stamp, body: Buffer): HeaderList {
  const id = toMessageId(stamp.id);
  return [
    ['svix-id', id],
    ['svix-timestamp', stamp.timestamp],
    ['svix-signature', standardSignature(secrets, { ...stamp, id }, body)],
  ];
}

function usualSignatures(
  product: Product,
  secrets: readonly SigningSecret[],
  { id, timestamp }: Stamp,
  body: Buffer,
): HeaderList {
  const signatures = [`t=${timestamp}`];
  for (const secret of secrets) {
    const own = createHmac('sha256', secret.secret).update(`${timestamp}.`).update(body);
    signatures.push(`v1=${own.digest('hex')}`);
  }
  return [
    [`${product.headerPrefix}-Signature`, signatures.join(',')],
    ['webhook-signature', standardSignature(secrets, { id, timestamp }, body)],
  ];
}

/** `secrets` are newest first. */
export function signedHeaders(
  product: Product,
  secrets: readonly SigningSecret[],
  { id, type, body, now, isTest }: Outgoing,
): HeaderList {
  const compiled = compiledOf(product);
  const stamp = { id, type, timestamp: String(unixSeconds(now)) };
  const live = secrets.filter(({ expiresAt }) => expiresAt === null || expiresAt > now);

  const headers: HeaderList = compiled.headers.map(([name, value]) => {
    return [name, fillTemplate(value, stamp)];
  });
  headers.push(...usualSignatures(product, live, stamp, body));
  if (product.svixApi) headers.push(...svixHeaders(live, stamp, body));

  for (const { scheme, sign, value } of compiled.signatures) {
    // A header with room for one signature keeps the secret that the receiver is sure to have.
    const signers = scheme.separator === undefined ? live.slice(-1) : live;
    const values = signers.map((secret) => {
      const signature = sign(schemeKeyOf(scheme, secret), stamp, body);
      return fillTemplate(value, { timestamp: stamp.timestamp, signature });
    });
    headers.push([scheme.header, values.join(scheme.separator)]);
  }

  if (isTest) headers.push([`${product.headerPrefix}-Test`, 'true']);
  return headers;
}
