import { z } from 'zod';
import { doubtReasons, type FilterReason } from '@/lib/filters';
import { RawJson } from '../../http/write-json';
import { exactObject } from './common';

const found = z.object({
  path: z.string(),
  value: z
    .string()
    .nullable()
    .describe('As JSON text, cut after 200 characters. Null if the field is missing.'),
});

export const filterReasonResource = z.object({
  channels: z
    .array(z.string())
    .nullable()
    .describe("The endpoint's channels at the time, if the event was in none of them."),
  condition: exactObject
    .nullable()
    .describe(
      'The first condition of the filter that the event did not meet, as it was at the time.',
    ),
  found: z
    .array(found)
    .nullable()
    .describe("What the event has at the condition's paths. Null once its data is erased."),
});

export const filterPreviewResource = z.object({
  tried: z.int().describe('The newest events of these types: 100, or as many as there are.'),
  passed: z.int(),
  doubts: z
    .array(z.object({ path: z.string(), reason: z.enum(doubtReasons) }))
    .describe('The conditions that do not fit what these types say of their fields.'),
});

export function toFilterReason(reason: FilterReason): z.infer<typeof filterReasonResource> {
  if ('channels' in reason) return { channels: reason.channels, condition: null, found: null };
  return { channels: null, condition: new RawJson(reason.condition), found: reason.found };
}
