import { z } from 'zod';

const MAX_EMAIL_LENGTH = 254;

/** What text copied from a page or a document may have around it. */
const BLANK_EDGES = /^[\s\p{Cf}]+|(?<![\s\p{Cf}])[\s\p{Cf}]+$/gu;

/** RFC 6531 allows any script. Persian and the Indic scripts need the two joiners. */
const PLAIN_MAILBOX = /^(?:[a-z0-9.!#$%&'*+/=?^_`{|}~-]|[^\p{ASCII}\p{C}\p{Z}]|\u200c|\u200d)+$/u;
const QUOTED_MAILBOX = /^"[^"\\<>\p{C}\p{Zl}\p{Zp}]+"$/u;
const DOMAIN_LABEL = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;

function split(address: string): { mailbox: string; domain: string } {
  const at = address.lastIndexOf('@');
  return { mailbox: address.slice(0, Math.max(at, 0)), domain: address.slice(at + 1) };
}

/** A domain in another script gets the spelling that DNS has for it, so both are one address. */
function tidy(text: string): string {
  const address = text.replace(BLANK_EDGES, '').toLowerCase().normalize('NFC');
  const { mailbox, domain } = split(address);
  const url = `https://${domain}`;
  const isInternational = /\P{ASCII}/u.test(domain) && !/[/\\?#:%\s]/.test(domain);
  return isInternational && URL.canParse(url) ? `${mailbox}@${new URL(url).hostname}` : address;
}

function isEmail(address: string): boolean {
  const { mailbox, domain } = split(address);
  return (
    address.length <= MAX_EMAIL_LENGTH &&
    (PLAIN_MAILBOX.test(mailbox) || QUOTED_MAILBOX.test(mailbox)) &&
    domain.split('.').every((label) => DOMAIN_LABEL.test(label))
  );
}

/** An address as it is stored and compared: trimmed, in lower case, and with its domain in ASCII. */
export const emailInput = z
  .string()
  .overwrite(tidy)
  .refine(isEmail, {
    error: 'must be an e-mail address such as owner@example.com',
    params: { reason: 'invalid_email' },
  })
  // The format `email` allows only ASCII, and common validators fail on `idn-email`.
  .meta({ description: 'An e-mail address, in any script.' });
