import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { reachEndpoint, type Actor, type EndpointWithOrganization } from '@/lib/access';
import {
  checkUrl,
  chooseEventTypes,
  chooseOffered,
  chooseSummaryMinutes,
  endpointSettingsInput,
  refuseIfExternalIdTaken,
} from './endpoint-settings';
import { leavePolling, NO_URL, refusePushSettings } from '@/lib/polling';
import { refuseIfChangedMeanwhile, type Fields, type FromForm } from '@/lib/values/edit';
import { parseInput } from '@/lib/values/parse-input';
import { productById, type Product } from '@/lib/catalog';
import { Refusal } from '@/lib/values/refusal';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import {
  askForSorting,
  bringRetriesForward,
  closeWindowEarly,
  lockEndpoint,
  openWindow,
  reviseLane,
  startEpoch,
} from '@/lib/delivery';
import { editableSettings } from './editable-settings';
import { readEndpointView, toSettingsView, type EndpointView } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit';
import { keepPastFilter } from '@/lib/filters';
import { plainColumnNames, toPlainColumns, type Metadata } from './plain-settings';
import { sealHeaders, sealUrl } from './seal-settings';
import {
  noSecurity,
  refuseIfSecurityWouldMove,
  refuseOtherAuthorization,
  sealSecurity,
  toSecurityChanges,
} from './receiver-security/settings';

/** What is left out stays as it is. */
export const updateEndpointInput = endpointSettingsInput.partial();

type Wanted = z.output<typeof updateEndpointInput>;
type Changes = Partial<Omit<Row.Endpoint, 'metadata'> & { metadata: Metadata }>;

/** Each setting's column, by the name that the API and the audit log give it. */
const columns = {
  url: 'urlEncrypted',
  mode: 'mode',
  format: 'format',
  event_types: 'eventTypes',
  summary_minutes: 'summaryMinutes',
  headers: 'headersEncrypted',
  client_certificate: 'certificateEncrypted',
  oauth2: 'oauth2Encrypted',
  ...plainColumnNames,
} as const;

/** What the earlier URL answered says nothing of a new one. */
const nothingTried = {
  lastAttemptAt: null,
  lastDeliveryId: null,
  lastStatus: null,
  lastCause: null,
  lastError: null,
  lastTestId: null,
};

/** Nobody may read the saved values, which pointing the endpoint at one's own server would allow. */
function refuseIfHeadersWouldMove(endpoint: Row.Endpoint, origin: string): void {
  if (endpoint.headersEncrypted === null || origin === endpoint.urlOrigin) return;

  const message =
    'headers: saved headers do not follow the URL to another origin. ' +
    'Give them again, or null to remove them.';
  throw new Refusal('invalid_request', message, { field: 'headers', reason: 'headers_stay' });
}

/** An endpoint that goes into poll mode keeps no credential of the receiver that it had. */
function withoutPushSettings(ctx: Context, product: Product): Changes {
  const sealed = { ...sealUrl(ctx, NO_URL), ...sealHeaders(ctx, product, null) };
  return { ...sealed, ...sealSecurity(ctx, noSecurity), format: 'json', rateLimitPerMinute: null };
}

/** The columns to write, or a refusal. */
export function toChanges(
  ctx: Context,
  endpoint: EndpointWithOrganization,
  wanted: Wanted,
): Changes {
  if (wanted.environment !== undefined && wanted.environment !== endpoint.environment) {
    const message = "environment: an endpoint's environment never changes. Add another endpoint.";
    throw new Refusal('invalid_request', message, { field: 'environment' });
  }

  const product = productById(ctx.products, endpoint.organization.productId);
  const mode = chooseOffered('mode', product.modes, wanted.mode ?? endpoint.mode);
  const minutes = wanted.summary_minutes ?? endpoint.summaryMinutes;
  const changes: Changes = {
    mode,
    format: wanted.format,
    summaryMinutes: chooseSummaryMinutes(product, mode, minutes),
    ...toPlainColumns(wanted),
    ...toSecurityChanges(ctx, product, wanted),
  };

  if (wanted.event_types !== undefined) {
    changes.eventTypes = chooseEventTypes(product, wanted.event_types, endpoint.eventTypes);
  }
  if (wanted.headers !== undefined) {
    Object.assign(changes, sealHeaders(ctx, product, wanted.headers));
  }
  if (mode === 'poll') {
    refusePushSettings(wanted);
    if (endpoint.mode !== 'poll') Object.assign(changes, withoutPushSettings(ctx, product));
  } else if (wanted.url !== undefined || endpoint.mode === 'poll') {
    const clean = checkUrl(ctx, product, wanted.url);
    if (wanted.headers === undefined) refuseIfHeadersWouldMove(endpoint, clean.origin);
    refuseIfSecurityWouldMove(endpoint, wanted, clean.origin);
    const isNew = clean.url !== ctx.cipher.decrypt(endpoint.urlEncrypted);
    if (isNew) Object.assign(changes, sealUrl(ctx, clean));
  }

  const hasOAuth = (changes.oauth2Origin === undefined ? endpoint : changes).oauth2Origin !== null;
  if (hasOAuth && (wanted.oauth2 || wanted.headers)) {
    refuseOtherAuthorization(product, changes.headerNames ?? endpoint.headerNames);
  }
  return changes;
}

/** Needs `lockEndpoint`. Returns the names of the settings that changed. */
export async function applyChanges(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  before: EndpointWithOrganization,
  wanted: Wanted,
): Promise<string[]> {
  const changes = toChanges(ctx, before, wanted);
  const changed = Object.entries(columns)
    .filter(([, column]) => changes[column] !== undefined)
    .filter(([, column]) => !isDeepStrictEqual(changes[column], before[column]))
    .map(([name]) => name);
  if (changed.length === 0) return changed;
  if (changed.includes('external_id'))
    await refuseIfExternalIdTaken(tx, { ...before, externalId: changes.externalId ?? null });

  const now = ctx.clock.now();
  if (changed.includes('summary_minutes')) {
    await closeWindowEarly(ctx, tx, { ...before, format: changes.format ?? before.format }, now);
  }
  if (changed.includes('filter') || changed.includes('channels')) {
    await keepPastFilter(tx, before, now);
  }
  const after = await tx.endpoint.update({
    where: { id: before.id },
    data: { ...changes, updatedAt: now },
  });
  await openWindow(tx, before.id, now);
  await askForSorting(ctx, tx, before, after);

  if (changed.includes('url')) {
    await startEpoch(ctx, tx, before, { clearFailure: true });
    await tx.lane.update({ where: { endpointId: before.id }, data: nothingTried });
  } else {
    // The wait that the old limit asked for must not outlast it.
    const isNewRate = changed.includes('rate_limit_per_minute') || changed.includes('format');
    await reviseLane(ctx, tx, before, isNewRate ? { notBefore: null } : {});
  }
  if (before.mode === 'poll' && after.mode !== 'poll') await leavePolling(ctx, tx, before);
  await recordEndpointChange(ctx, tx, actor, after, 'endpoint_updated', { changed });
  return changed;
}

export function makesRetriesDue(changed: string[]): boolean {
  return changed.includes('url') || changed.includes('format');
}

/** A change also rests on settings that it leaves alone, and on those being as the form showed them. */
function withWhatItRestsOn(wanted: Wanted, seen: Fields, origin: string): Fields {
  const originOf = (url: unknown): string | undefined =>
    URL.canParse(String(url)) ? new URL(String(url)).origin : undefined;
  const hasCredentials = Boolean(wanted.headers ?? wanted.client_certificate ?? wanted.oauth2);
  // Credentials must not go to a server that their author did not see.
  const wouldStray = hasCredentials && originOf(seen.url) !== origin;
  return {
    url: wouldStray ? seen.url : undefined,
    mode: wanted.summary_minutes ? seen.mode : undefined,
    ...wanted,
  };
}

export async function updateEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
  form: FromForm = {},
): Promise<EndpointView> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(updateEndpointInput, input);

  const changed = await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (form.seen !== undefined) {
      const current = editableSettings(toSettingsView(ctx, actor, endpoint));
      const needed = withWhatItRestsOn(wanted, form.seen, endpoint.urlOrigin);
      refuseIfChangedMeanwhile(form, current, needed);
    }
    return applyChanges(ctx, tx, actor, endpoint, wanted);
  });
  if (makesRetriesDue(changed)) {
    await bringRetriesForward(ctx, reached, { asExtra: false });
  }
  return readEndpointView(ctx, actor, reached.id);
}
