// Fields of Svix's API, and the settings that they stand for.
import { z } from 'zod';
import { MAX_RATE_PER_MINUTE } from '@/lib/endpoints';

export const SECONDS_A_MINUTE = 60;

export const plainName = z
  .string()
  .regex(/^[\w.-]{1,256}$/, 'must be 1 to 256 letters, digits or . _ -');

/** A field that the 1.x and 2.x clients name differently. Null counts only if it has no value. */
export function either<Value>(
  newer: Value | null | undefined,
  older: Value | null | undefined,
): Value | null | undefined {
  return newer ?? (older === undefined ? newer : older);
}

interface EndpointFields {
  url?: string;
  uid?: string | null;
  description?: string | null;
  channels?: string[] | null;
  metadata?: unknown;
  eventTypes?: string[] | null;
  filterTypes?: string[] | null;
  throttleRate?: number | null;
  rateLimit?: number | null;
}

export function toSettings(wanted: EndpointFields): object {
  const { url, description, channels, metadata } = wanted;
  const rate = either(wanted.throttleRate, wanted.rateLimit);
  return {
    ...{ url, description, channels, metadata },
    external_id: wanted.uid,
    event_types: either(wanted.eventTypes, wanted.filterTypes),
    rate_limit_per_minute: rate && Math.min(rate * SECONDS_A_MINUTE, MAX_RATE_PER_MINUTE),
  };
}
