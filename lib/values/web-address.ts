import { z } from 'zod';

const MAX_LENGTH = 2000;

type Scheme = 'https' | 'http' | 'mailto';

/** A URL that people are sent to. The schemes are listed, as a link to `javascript:` would run. */
export function webAddress(schemes: Scheme[]): z.ZodType<string, string> {
  const starts = schemes.map((scheme) => (scheme === 'mailto' ? 'mailto:' : `${scheme}://`));
  const isAllowed = (text: string): boolean =>
    starts.some((start) => text.toLowerCase().startsWith(start)) && URL.canParse(text);

  return z
    .string()
    .trim()
    .refine(isAllowed, `must be a whole URL that starts with ${starts.join(' or ')}`)
    .transform((text) => new URL(text).href)
    .refine((url) => url.length <= MAX_LENGTH, `must be at most ${MAX_LENGTH} characters`);
}
