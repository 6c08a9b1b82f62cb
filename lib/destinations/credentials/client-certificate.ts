// Reads a client certificate and its key from PEM, however it was pasted.
import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { Refusal } from '@/lib/values/refusal';
import { addMs, HOUR } from '@/lib/values/time';

/** As it is saved: the key's own certificate comes first in `cert`. */
export interface ClientCertificate {
  cert: string;
  key: string;
}

const faults = {
  certificate_missing: 'cert has no certificate. It starts with -----BEGIN CERTIFICATE-----.',
  certificate_unreadable: 'a certificate cannot be read. Copy the whole of it again.',
  certificate_key_missing: 'there is no private key. It starts with -----BEGIN PRIVATE KEY-----.',
  certificate_key_unreadable: 'the private key cannot be read. Copy the whole of it again, as PEM.',
  certificate_key_encrypted:
    'the private key is encrypted. Remove its passphrase with: openssl pkey -in key.pem',
  certificate_key_mismatch: 'the private key does not match the certificate.',
  certificate_too_weak: 'TLS cannot use this certificate, as its key or signature is too weak.',
  certificate_has_expired: 'the certificate expired on {date}.',
  certificate_not_yet_valid: 'the certificate is not valid before {date}.',
};
type Fault = keyof typeof faults;

const BLOCK = /-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*)-----END \1-----/g;
const ENCRYPTED = /BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: *4, *ENCRYPTED/;
/** The clock of whoever has just issued a certificate may be ahead of ours. */
const CLOCK_SKEW_MS = HOUR;
const MAX_SUBJECT_LENGTH = 200;

function refusal(reason: Fault, time?: Date): Refusal {
  const date = time?.toISOString().slice(0, 10) ?? '';
  const message = `client_certificate: ${faults[reason].replace('{date}', date)}`;
  const details = { field: 'client_certificate', reason, values: { date } };
  return new Refusal('invalid_request', message, details);
}

/** OpenSSL's own messages name its routines, and help nobody. */
function orRefuse<Value>(fault: Fault, read: () => Value): Value {
  try {
    return read();
  } catch {
    throw refusal(fault);
  }
}

/** Line breaks may have become spaces, or the two characters `\n`, so each block is laid out anew. */
function blocksOf(text: string, kind: string): string[] {
  const blocks = [...text.matchAll(BLOCK)].map(([, label = '', body = '']) => ({ label, body }));
  const laidOut = blocks
    .filter(({ label }) => label.endsWith(kind))
    .map(({ label, body }) => {
      const lines = body.replace(/\\[rn]|[\s\p{Cf}]/gu, '').match(/.{1,64}/g) ?? [];
      return [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----\n`].join('\n');
    });
  return [...new Set(laidOut)];
}

function readKey(text: string): KeyObject {
  if (ENCRYPTED.test(text)) throw refusal('certificate_key_encrypted');
  const [block] = blocksOf(text, 'PRIVATE KEY');
  if (block === undefined) {
    const isCut = text.includes('PRIVATE KEY');
    throw refusal(isCut ? 'certificate_key_unreadable' : 'certificate_key_missing');
  }
  return orRefuse('certificate_key_unreadable', () => createPrivateKey(block));
}

function readChain(text: string): X509Certificate[] {
  const blocks = blocksOf(text, 'CERTIFICATE');
  if (blocks.length === 0) {
    const isCut = text.includes('BEGIN CERTIFICATE-');
    throw refusal(isCut ? 'certificate_unreadable' : 'certificate_missing');
  }
  return orRefuse('certificate_unreadable', () => blocks.map((pem) => new X509Certificate(pem)));
}

/**
 * Either text may be a file that holds both, and the chain may be in any order. Without `now`, it
 * need not be valid today.
 */
export function readClientCertificate(
  typed: { cert: string; key?: string | null },
  now: Date | null,
): ClientCertificate {
  const chain = readChain(`${typed.cert}\n${typed.key ?? ''}`);
  const key = readKey(typed.key?.includes('PRIVATE KEY') ? typed.key : typed.cert);
  const own = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (own === undefined) throw refusal('certificate_key_mismatch');

  const [from, until] = [new Date(own.validFrom), new Date(own.validTo)];
  if (now && until <= now) throw refusal('certificate_has_expired', until);
  if (now && from > addMs(now, CLOCK_SKEW_MS)) throw refusal('certificate_not_yet_valid', from);

  const clean = {
    cert: [own, ...chain.filter((other) => other !== own)].map(String).join(''),
    key: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
  orRefuse('certificate_too_weak', () => createSecureContext(clean));
  return clean;
}

/** What may be shown of it. */
export function describeCertificate({ cert }: ClientCertificate): {
  subject: string;
  expiresAt: Date;
} {
  // A certificate that has only alternative names has no subject.
  const { subject = '', validTo } = new X509Certificate(cert);
  return {
    subject: subject.replaceAll('\n', ', ').slice(0, MAX_SUBJECT_LENGTH).toWellFormed(),
    expiresAt: new Date(validTo),
  };
}

/** To mask in answers, line by line, as a gateway may quote the certificate that it got. */
export function linesOfCertificate({ cert, key }: ClientCertificate): string[] {
  return (cert + key).split('\n').filter((line) => !line.startsWith('-'));
}
