// An endpoint's settings while they are being typed.
import { isWorthSearching } from '@/components/catalog/type-groups';
import {
  channelsOf,
  filterText,
  startFilterDraft,
  type FilterDraft,
} from '@/components/filters/filter-draft';
import { orderChoices } from '@/lib/values/type-choice';
import { destinationOf, suggestFormat } from '@/lib/destinations/browser';
import type { EndpointFormat, EndpointMode, Environment } from '@/lib/values/vocabulary';
import type { EditableSettings } from '@/lib/endpoints';
import type { Fields } from '@/lib/values/edit';
import { readWholeNumber } from '@/lib/values/whole-number';
import type { ProductOffer } from '../product-offer';
import {
  keepSecurity,
  toSecurityInput,
  type SecurityDraft,
} from '@/components/receiver-security/security-draft';

export interface NamedRow {
  key: number;
  name: string;
  value: string;
}

export type Draft = SecurityDraft & {
  url: string;
  environment: Environment;
  format: EndpointFormat;
  /** Null until it is chosen: so long it follows the format. */
  chosenMode: EndpointMode | null;
  summaryMinutes: number | null;
  allTypes: boolean;
  types: string[];
  filter: FilterDraft;
  channels: string;
  /** Null keeps the saved ones, if any, whose values never come back from the server. */
  headers: NamedRow[] | null;
  rateLimit: string;
  ordered: boolean;
  description: string;
  externalId: string;
  metadata: NamedRow[];
};

export interface DraftProps {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
}

export function startDraft(product: ProductOffer, saved: EditableSettings | null): Draft {
  const offeredTypes = product.types.map(({ name }) => name);
  // Of a long list, people want a few.
  const ticked = isWorthSearching(product.types) ? [] : offeredTypes;
  return {
    url: saved?.url ?? '',
    environment: product.environments[0] ?? 'live',
    format: saved?.format ?? 'json',
    chosenMode: saved?.mode ?? null,
    summaryMinutes: saved?.summary_minutes ?? product.usualSummaryMinutes,
    allTypes: !saved?.event_types,
    types: orderChoices(saved?.event_types ?? ticked, offeredTypes),
    filter: startFilterDraft(saved?.filter ?? null),
    channels: saved?.channels.join(', ') ?? '',
    headers: null,
    ...keepSecurity,
    rateLimit: String(saved?.rate_limit_per_minute ?? ''),
    ordered: saved?.ordered ?? false,
    description: saved?.description ?? '',
    externalId: saved?.external_id ?? '',
    metadata: Object.entries(saved?.metadata ?? {}).map(([name, value], key) => ({
      key,
      name,
      value,
    })),
  };
}

/** The format follows the URL only when the suggestion changes, so a choice survives other edits. */
export function withUrl(draft: Draft, url: string): Partial<Draft> {
  const suggested = suggestFormat(url);
  return suggested === suggestFormat(draft.url) ? { url } : { url, format: suggested };
}

export function modeOf(product: ProductOffer, draft: Draft): EndpointMode {
  return (
    draft.chosenMode ?? product.usualMode[destinationOf(draft.format).isChat ? 'chat' : 'json']
  );
}

function filledRows(rows: NamedRow[]): [string, string][] {
  return rows
    .map(({ name, value }): [string, string] => [name.trim(), value.trim()])
    .filter(([name, value]) => name !== '' || value !== '');
}

/** The service takes such rows as an object, in which it would never see the first of two namesakes. */
export function findRepeatedName(rows: NamedRow[] | null): string | undefined {
  const names = filledRows(rows ?? []).map(([name]) => name);
  return names.find((name, index) => name !== '' && names.indexOf(name) < index);
}

/** In poll mode these fields are hidden, so what was typed in them does not count. */
const nothingSent: Partial<Draft> = {
  url: '',
  format: 'json',
  headers: null,
  rateLimit: '',
  ...keepSecurity,
};

/** As the endpoint services take it. */
export function toInput(product: ProductOffer, typed: Draft): Fields {
  const draft = modeOf(product, typed) === 'poll' ? { ...typed, ...nothingSent } : typed;
  return {
    url: draft.url,
    environment: draft.environment,
    format: draft.format,
    mode: modeOf(product, draft),
    summary_minutes: draft.summaryMinutes,
    event_types: draft.allTypes ? null : draft.types,
    filter: filterText(draft.filter),
    channels: channelsOf(draft.channels),
    headers: draft.headers ? Object.fromEntries(filledRows(draft.headers)) : undefined,
    ...toSecurityInput(draft),
    rate_limit_per_minute: draft.rateLimit.trim() === '' ? null : readWholeNumber(draft.rateLimit),
    ordered: draft.ordered,
    description: draft.description.trim() || null,
    external_id: draft.externalId.trim() || null,
    metadata: Object.fromEntries(filledRows(draft.metadata)),
  };
}
