import { z } from 'zod';
import { listTypes, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { cleanEndpointUrl, destinationOf } from '@/lib/destinations';
import { channelsInput, filterInput } from '@/lib/filters';
import { storableText } from '@/lib/values/parse-input';
import { matchesType, orderChoices } from '@/lib/values/type-choice';
import { Refusal } from '@/lib/values/refusal';
import {
  endpointFormats,
  endpointModes,
  environments,
  type EndpointFormat,
  type EndpointMode,
  type Environment,
} from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { PlainSettings } from './plain-settings';
import { metadataInput } from '@/lib/values/metadata';
import { securityInput, type SecuritySettings } from './receiver-security/settings';

export const MAX_ENDPOINTS = 20;
export const MAX_RATE_PER_MINUTE = 60_000;
const MAX_QUOTED_TYPE = 128;
const USUAL_SUMMARY_MINUTES = 15;

/** An empty text is none. */
function optionalText(max: number): z.ZodType<string | null | undefined> {
  const text = storableText.trim().max(max, `must be at most ${max} characters`);
  return text.nullish().overwrite((value) => (value === '' ? null : value));
}

/** It is not trimmed, as the receiver signs with exactly these characters. */
export const givenSecretInput = z
  .string()
  .refine(
    (secret) => /^[^\p{C}\p{Zl}\p{Zp}]{8,256}$/u.test(secret),
    'must be 8 to 256 printable characters',
  )
  .meta({ minLength: 8, maxLength: 256 })
  .optional()
  .describe(
    'A secret that the receiver already has. It is never shown. By default, a new secret is made.',
  );

export const endpointSettingsInput = z.strictObject({
  url: z
    .string()
    .nullish()
    .describe(
      'It must start with https://, and have a public host name and no user name or password. The port is 443, unless the product allows others. Leave it out in poll mode.',
    ),
  mode: z
    .enum(endpointModes)
    .optional()
    .describe("One of the product's modes. By default, its first."),
  format: z.enum(endpointFormats).optional().describe('By default, it is detected from the URL.'),
  event_types: z
    .array(z.string())
    .nullish()
    .describe(
      'Names, or patterns such as invoice.*. The default is all types, including those that are added later.',
    ),
  channels: channelsInput.describe(
    'The endpoint gets only events that are published in one of these channels.',
  ),
  filter: filterInput,
  ordered: z
    .boolean()
    .nullish()
    .describe('Events with the same ordering_key then arrive one at a time, in order.'),
  summary_minutes: z
    .int()
    .nullish()
    .describe("With the mode summary, one of the product's intervals."),
  headers: z
    .record(z.string(), z.string())
    .nullish()
    .describe('Write-only. Replaces all custom headers.'),
  ...securityInput,
  rate_limit_per_minute: z
    .int()
    .refine((rate) => rate >= 1 && rate <= MAX_RATE_PER_MINUTE, {
      error: `must be from 1 to ${MAX_RATE_PER_MINUTE}`,
      params: { reason: 'rate_out_of_range' },
    })
    .meta({ minimum: 1, maximum: MAX_RATE_PER_MINUTE })
    .nullish()
    .describe('The most POSTs that it gets in a minute.'),
  environment: z
    .enum(environments)
    .optional()
    .describe('A key creates endpoints only in its own environment.'),
  description: optionalText(500).describe(
    'What it is for. Everyone who sees the endpoint sees it.',
  ),
  external_id: optionalText(255).describe(
    'Your own id, unique in its organization and environment.',
  ),
  metadata: metadataInput
    .nullish()
    .describe('Your own notes, as names with text values. They replace all earlier ones.'),
});

/** All of an endpoint's settings, checked and not encrypted, by their names in the API. */
export interface EndpointSettings extends PlainSettings, SecuritySettings {
  url: string;
  secret: string;
  environment: Environment;
  format: EndpointFormat;
  mode: EndpointMode;
  summary_minutes: number | null;
  event_types: string[] | null;
  headers: Record<string, string>;
}

/** Call it under the organization's lock. */
export async function refuseIfExternalIdTaken(
  tx: Queryable,
  {
    organizationId,
    environment,
    externalId,
  }: Pick<Row.Endpoint, 'organizationId' | 'environment' | 'externalId'>,
): Promise<void> {
  if (externalId === null) return;
  const where = { organizationId, environment, externalId, deletedAt: null };
  const holder = await tx.endpoint.findFirst({ where, select: { id: true } });
  if (holder === null) return;

  const message = `external_id: the endpoint ${holder.id} has it already.`;
  throw new Refusal('conflict', message, { field: 'external_id', reason: 'external_id_taken' });
}

/** The wanted one of what is offered, or else the first of those. */
export function chooseOffered<Choice extends string | number>(
  field: string,
  choices: readonly Choice[],
  wanted: Choice | undefined,
): Choice {
  const choice = wanted ?? choices[0];
  if (choice !== undefined && choices.includes(choice)) return choice;

  const offered = choices.join(', ');
  throw new Refusal('invalid_request', `${field}: must be one of: ${offered}.`, {
    field,
    reason: 'not_offered',
    values: { offered },
  });
}

/** People read a chat channel, so it gets summaries where the product has them. */
export function usualMode(product: Product, format: EndpointFormat): EndpointMode | undefined {
  const { isChat } = destinationOf(format);
  if (isChat && product.modes.includes('summary')) return 'summary';
  return product.modes.find((mode) => mode !== 'poll') ?? product.modes[0];
}

/** The URL of an endpoint in any mode but poll. */
export function checkUrl(
  ctx: Context,
  product: Product,
  url: string | null | undefined,
): { url: string; origin: string } {
  if (typeof url === 'string')
    return cleanEndpointUrl(url, ctx.config.allowedOrigins, product.ports);
  const unless = product.modes.includes('poll') ? ', unless the mode is poll' : '';
  throw new Refusal('invalid_request', `url: is required${unless}`, { field: 'url' });
}

export function usualSummaryMinutes({ summaryMinutes }: Product): number | undefined {
  return summaryMinutes.includes(USUAL_SUMMARY_MINUTES) ? USUAL_SUMMARY_MINUTES : summaryMinutes[0];
}

export function chooseSummaryMinutes(
  product: Product,
  mode: EndpointMode,
  wanted: number | null | undefined,
): number | null {
  if (mode !== 'summary') return null;
  const minutes = wanted ?? usualSummaryMinutes(product);
  return chooseOffered('summary_minutes', product.summaryMinutes, minutes);
}

/**
 * The types as they are stored, with none to mean all. What the endpoint has already it may keep,
 * even if the product no longer has it.
 */
export function chooseEventTypes(
  product: Product,
  wanted: string[] | null | undefined,
  kept: readonly string[] = [],
): string[] {
  if (wanted === null || wanted === undefined) return [];

  const field = 'event_types';
  if (wanted.length === 0) {
    const message = 'event_types: name at least one type, or leave it out for all.';
    throw new Refusal('invalid_request', message, { field, reason: 'no_event_types' });
  }

  const known = [...product.eventTypes.keys()];
  const choices = new Set(wanted.map((choice) => choice.trim()));
  for (const choice of choices) {
    if (kept.includes(choice) || known.some((type) => matchesType(choice, type))) continue;
    const name = JSON.stringify(choice.slice(0, MAX_QUOTED_TYPE));
    const message = `event_types: ${name} matches no type. ${product.name} has only ${listTypes(product)}.`;
    throw new Refusal('unknown_type', message, { field });
  }
  return orderChoices(choices, known);
}
