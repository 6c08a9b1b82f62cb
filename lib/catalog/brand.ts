// The members of a product file that make the portal the vendor's own.
import { z } from 'zod';
import { cssColor } from '@/lib/values/palette';
import { webAddress } from '@/lib/values/web-address';
import { logoUrl } from './logo';

/** Nothing else may pass, as an origin is written into a Content-Security-Policy. */
const POLICY_HOST = /^(\*\.(?=.+\.))?[a-z0-9-]+(\.[a-z0-9-]+)*$/;

function isOrigin(text: string): boolean {
  if (!/^https?:\/\/[^/?#@]+\/?$/i.test(text) || !URL.canParse(text)) return false;
  return POLICY_HOST.test(new URL(text).hostname);
}

const embedOrigin = z
  .string()
  .trim()
  .refine(
    isOrigin,
    'must be an origin without a path, such as https://app.example.com or https://*.example.com',
  )
  .transform((text) => new URL(text).origin);

const brand = z.strictObject({
  logo: logoUrl
    .optional()
    .describe('An SVG, PNG, JPEG, GIF or WebP file, by its path from this file, or an https URL.'),
  color: cssColor.optional().describe('The colour of buttons and links, such as "#0f766e".'),
  homeUrl: webAddress(['https', 'http']).optional().describe('Your own application.'),
  supportUrl: webAddress(['https', 'http', 'mailto'])
    .optional()
    .describe('Where customers get help: a page, or a mailto: address.'),
});

export const brandMembers = {
  brand: brand.default({}).describe("How the customers' pages and e-mails look."),
  embedOrigins: z
    .array(embedOrigin)
    .max(50)
    .default([])
    .describe('The origins that may show a portal session in a frame.'),
};

export type Brand = z.output<typeof brand>;

export interface BrandMembers {
  /** Its logo is an https or a data URL, and its colour is `#rrggbb`. */
  brand: Brand;
  embedOrigins: readonly string[];
}
