// A logo file becomes part of its product's text, so a process without that file can show it too.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { findMember, withMember } from '@/lib/values/exact-json';

const MAX_KILOBYTES = 200;
const DATA_URL = /^data:image\/[a-z+]+;base64,([A-Za-z0-9+/]+=*)$/;

/** By how the file starts, as its name may say otherwise. */
const imageStarts = {
  'image/png': /^\x89PNG/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
  // Without its namespace, no browser draws an SVG file.
  'image/svg+xml': /<svg\s[^>]*xmlns\s*=\s*["']http:\/\/www\.w3\.org\/2000\/svg/,
};

export interface LogoImage {
  type: string;
  bytes: Buffer<ArrayBuffer>;
}

function typeOf(bytes: Buffer): string | undefined {
  const text = bytes.toString('latin1');
  return Object.entries(imageStarts).find(([, start]) => start.test(text))?.[0];
}

function findImageFault(bytes: Buffer): string | null {
  if (bytes.length > MAX_KILOBYTES * 1024) return `is larger than ${MAX_KILOBYTES} KB`;
  return typeOf(bytes) ? null : 'is not a PNG, JPEG, GIF or WebP image, nor an SVG with its xmlns';
}

/** Null for a logo that is on the web. */
export function logoImage(url: string): LogoImage | null {
  const bytes = Buffer.from(DATA_URL.exec(url)?.[1] ?? '', 'base64');
  const type = findImageFault(bytes) === null ? typeOf(bytes) : undefined;
  return type === undefined ? null : { type, bytes };
}

/** Its origin is written into a Content-Security-Policy, so its host must be plain. */
function isOnTheWeb(text: string): boolean {
  return (
    /^https:\/\//i.test(text) && URL.canParse(text) && /^[a-z0-9.-]+$/.test(new URL(text).hostname)
  );
}

/** What `brand.logo` is after `readLogoInto`. */
export const logoUrl = z
  .string()
  .trim()
  .refine(
    (text) => isOnTheWeb(text) || logoImage(text) !== null,
    `must be an https URL, or the path of an image file of up to ${MAX_KILOBYTES} KB`,
  );

const namesLogoFile = z.object({
  brand: z.object({
    logo: z
      .string()
      .trim()
      .regex(/^(?![a-z]{2,}:)./i),
  }),
});

type ReadLogo = { text: string } | { faults: { path: string[]; message: string }[] };

/**
 * A product file's text, with a data URL in place of the path of its logo. Throws a SyntaxError if
 * the text is not JSON.
 */
export function readLogoInto(text: string, folder: string): ReadLogo {
  const path = namesLogoFile.safeParse(JSON.parse(text)).data?.brand.logo;
  if (path === undefined) return { text };

  const file = resolve(folder, path);
  const refuse = (fault: string): ReadLogo => ({
    faults: [{ path: ['brand', 'logo'], message: `${file} ${fault}` }],
  });
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    return refuse(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  const fault = findImageFault(bytes);
  if (fault !== null) return refuse(fault);

  const url = JSON.stringify(`data:${typeOf(bytes)};base64,${bytes.toString('base64')}`);
  const brand = withMember(findMember(text, 'brand')?.json ?? '{}', 'logo', url);
  return { text: withMember(text, 'brand', brand) };
}
