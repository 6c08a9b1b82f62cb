import { z } from 'zod';

const MAX_EMAIL_LENGTH = 254;

// The pattern that browsers apply to <input type="email">, so a form and the server agree.
function isEmail(text: string): boolean {
  return text.length <= MAX_EMAIL_LENGTH && z.regexes.html5Email.test(text);
}

/** An address as it is stored and compared: trimmed, and in lower case. */
export const emailInput = z
  .string()
  .trim()
  .toLowerCase()
  .refine(isEmail, {
    error: 'must be an e-mail address such as owner@example.com',
    params: { reason: 'invalid_email' },
  })
  .meta({ format: 'email' });
