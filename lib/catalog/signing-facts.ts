// What a receiver must know of a product's wire format, for the dashboard and for verifiers.
import { createHash } from 'node:crypto';
import type { Product } from './product';
import type { SignatureScheme } from './wire-format';
import { parseTemplate } from './wire-template';

/** Fit to pass to the browser. */
export interface SigningFacts {
  /** The signature that customers are told to verify. */
  header: string;
  hasOwnScheme: boolean;
  /** Signature headers with room for one value, which the oldest secret signs during an overlap. */
  singleValueHeaders: string[];
  /** Whether an event's body is its data, so that only headers are sure to tell type and id. */
  isDataAlone: boolean;
  idHeader: string;
  typeHeader: string;
}

/** The product's own header that holds just this, if it has one. */
function headerOf(product: Product, template: string): string | undefined {
  return Object.keys(product.headers).find((name) => product.headers[name] === template);
}

export function signingFacts(product: Product): SigningFacts {
  const { headerPrefix, signatures } = product;
  return {
    header: signatures[0]?.header ?? `${headerPrefix}-Signature`,
    hasOwnScheme: signatures.length > 0,
    singleValueHeaders: signatures
      .filter(({ separator }) => separator === undefined)
      .map(({ header }) => header),
    isDataAlone: product.body === 'data',
    idHeader: headerOf(product, '{id}') ?? `${headerPrefix}-Event-Id`,
    typeHeader: headerOf(product, '{type}') ?? `${headerPrefix}-Event-Type`,
  };
}

/** Where a verifier of one scheme finds what it needs in a request. */
export interface SchemeReading {
  /** Null if the id is not signed. */
  idHeader: string | null;
  /** The pattern's group is the time. It reads alike in the languages of all snippets. */
  time: { header: string; pattern: string } | null;
  /** The template of the piece that holds a signature, once the header is split at its separator. */
  piece: string;
}

const TIME_PATTERN = String.raw`(\d{10})`;

function patternOfStart({ algorithm, encoding }: SignatureScheme, template: string): string {
  const signatureLength = createHash(algorithm).digest(encoding).length;
  const parts = parseTemplate(template).map((part) =>
    'text' in part ? part.text.replace(/[.*+?^$()|[\]\\/"]/g, '\\$&') : `.{${signatureLength}}`,
  );
  return `^${parts.join('')}`;
}

function timeOf(product: Product, scheme: SignatureScheme): SchemeReading['time'] {
  const [before = '', after] = scheme.value.split('{timestamp}');
  if (after !== undefined) {
    return { header: scheme.header, pattern: patternOfStart(scheme, before) + TIME_PATTERN };
  }
  if (!scheme.signs.includes('{timestamp}')) return null;
  const header = headerOf(product, '{timestamp}') ?? 'webhook-timestamp';
  return { header, pattern: `^${TIME_PATTERN}$` };
}

export function readingOf(product: Product, scheme: SignatureScheme): SchemeReading {
  const { signs, value, separator } = scheme;
  const pieces = separator === undefined ? [value] : value.split(separator);
  return {
    idHeader: signs.includes('{id}') ? signingFacts(product).idHeader : null,
    time: timeOf(product, scheme),
    piece: (pieces.find((piece) => piece.includes('{signature}')) ?? value).trim(),
  };
}
