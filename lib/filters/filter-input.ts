// Filters and channels as callers give them.
import { z } from 'zod';
import { findMember, plainSpelling } from '@/lib/values/exact-json';
import { cleanFilter, filterLimits, operators } from './parse-filter';

const MAX_CHANNELS = 10;

const channel = z
  .string()
  .trim()
  .normalize()
  .refine((name) => /^[\p{L}\p{M}\p{N}_.:+/@#=-]{1,128}$/u.test(name), {
    error: 'must be 1 to 128 letters, digits or any of _ . : + / @ # = -',
  })
  .meta({ minLength: 1, maxLength: 128 });

/** Their order means nothing, so they are sorted, which lets two lists be compared. */
export const channelsInput = z
  .array(channel, 'must be a list of names')
  .max(MAX_CHANNELS, `may hold up to ${MAX_CHANNELS} names`)
  .overwrite((names) => [...new Set(names)].sort())
  .nullish();

/** Gives the filter's text. A faulty one is thrown as a refusal, which can name the spot. */
export const filterInput = z
  .union([z.string(), z.record(z.string(), z.unknown())], {
    error: 'must be an object that maps paths to conditions',
  })
  .transform((filter) => cleanFilter(typeof filter === 'string' ? filter : JSON.stringify(filter)))
  .nullish()
  .describe(
    `Maps dotted paths in data to a value or to operators: ${operators.join(', ')}. ` +
      `$or takes a list of such maps. Up to ${filterLimits.conditions} conditions in ` +
      `${filterLimits.bytes} bytes. It may be given as JSON text, to keep long numbers exact.`,
  );

/** For comparing settings: the order and the spelling of a filter's conditions mean nothing. */
export function withPlainFilter<Settings extends { filter?: string | null }>(
  settings: Settings,
): Settings {
  return settings.filter ? { ...settings, filter: plainSpelling(settings.filter) } : settings;
}

/** The parsed object of `json`, with its `filter` as that was written, as parsing rounds numbers. */
export function withExactFilter<Parsed>(parsed: Parsed, json: string, name = 'filter'): Parsed {
  const filter = json.trimStart().startsWith('{') ? findMember(json, name)?.json : undefined;
  return filter?.startsWith('{') ? { ...parsed, [name]: filter } : parsed;
}
