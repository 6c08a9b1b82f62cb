import type { z } from 'zod';
import { createOnce, lockOrganization, reachOrganization, type Actor } from '@/lib/access';
import { endpointChange, recordChanges } from '@/lib/audit';
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { firstWindow } from '@/lib/delivery';
import { checkCustomHeaders, newSecret, suggestFormat } from '@/lib/destinations';
import type { Prisma, Queryable } from '@/lib/platform/database/database';
import { NO_URL, refusePushSettings } from '@/lib/polling';
import { changesBetween, type FromForm } from '@/lib/values/edit';
import { newUuid } from '@/lib/values/ids';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { editableSettings } from './editable-settings';
import {
  checkUrl,
  chooseEventTypes,
  chooseOffered,
  chooseSummaryMinutes,
  endpointSettingsInput,
  givenSecretInput,
  MAX_ENDPOINTS,
  refuseIfExternalIdTaken,
  usualMode,
  type EndpointSettings,
} from './endpoint-settings';
import { toSettingsView, type EndpointWithSecret } from './endpoint-view';
import { toPlainColumns, withPlainDefaults } from './plain-settings';
import { withSecret } from './secrets';
import { sealHeaders, sealSecret, sealUrl } from './seal-settings';
import { updateEndpoint } from './update-endpoint';
import {
  checkSecurity,
  noSecurity,
  refuseOtherAuthorization,
  sealSecurity,
} from './receiver-security/settings';

export const createEndpointInput = endpointSettingsInput.extend({ secret: givenSecretInput });

export interface NewEndpoint {
  id: string;
  organizationId: number;
  settings: EndpointSettings;
  isSecretGiven: boolean;
}

export function refuseIfFull(endpointCount: number): void {
  if (endpointCount < MAX_ENDPOINTS) return;

  const message = `An organization can have ${MAX_ENDPOINTS} endpoints. Delete one first.`;
  throw new Refusal('too_many_endpoints', message, { values: { limit: MAX_ENDPOINTS } });
}

/** What an endpoint may keep, but not be given: a type that has gone, or an expired certificate. */
export function refuseIfOld(ctx: Context, product: Product, settings: EndpointSettings): void {
  chooseEventTypes(product, settings.event_types);
  checkSecurity(ctx, product, settings);
}

/**
 * Holds the wanted settings against the product, and fills in the defaults. With `mayBeOld`, they
 * may be those of an endpoint that exists, and `refuseIfOld` is left to the caller.
 */
export function checkNewEndpoint(
  ctx: Context,
  product: Product,
  environments: readonly Environment[],
  wanted: z.output<typeof createEndpointInput>,
  { mayBeOld = false } = {},
): EndpointSettings {
  const types = wanted.event_types?.map((type) => type.trim());
  const hasNoUrl = !wanted.url && product.modes[0] === 'poll';
  const wantedMode = wanted.mode ?? (hasNoUrl ? 'poll' : undefined);
  const { url } = wantedMode === 'poll' ? NO_URL : checkUrl(ctx, product, wanted.url);
  const format = wanted.format ?? suggestFormat(url);
  const mode = chooseOffered('mode', product.modes, wantedMode ?? usualMode(product, format));
  if (mode === 'poll') refusePushSettings(wanted);
  const headers = checkCustomHeaders(product, wanted.headers ?? {});
  if (wanted.oauth2) refuseOtherAuthorization(product, Object.keys(headers));
  return {
    url,
    secret: wanted.secret ?? newSecret(product),
    format,
    mode,
    headers,
    ...checkSecurity(ctx, product, wanted, mayBeOld),
    environment: chooseOffered('environment', environments, wanted.environment),
    event_types: types ? chooseEventTypes(product, types, mayBeOld ? types : []) : null,
    summary_minutes: chooseSummaryMinutes(product, mode, wanted.summary_minutes),
    ...withPlainDefaults(wanted),
  };
}

function toRow(
  ctx: Context,
  product: Product,
  { id, organizationId, settings }: NewEndpoint,
  now: Date,
): Prisma.EndpointCreateManyInput {
  const { url, summary_minutes: summaryMinutes } = settings;
  const window = summaryMinutes === null ? null : firstWindow(now, summaryMinutes, null);
  return {
    id,
    organizationId,
    ...sealUrl(ctx, settings.mode === 'poll' ? NO_URL : { url, origin: new URL(url).origin }),
    ...sealHeaders(ctx, product, settings.headers),
    ...sealSecurity(ctx, settings),
    environment: settings.environment,
    format: settings.format,
    mode: settings.mode,
    eventTypes: settings.event_types ?? [],
    ...toPlainColumns(settings),
    summaryMinutes,
    windowFrom: window?.from,
    windowTo: window?.to,
    createdAt: now,
  };
}

/** The caller holds their organizations' locks, and has checked the limit and the external ids. */
export async function insertEndpoints(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  product: Product,
  endpoints: NewEndpoint[],
): Promise<void> {
  const now = ctx.clock.now();
  const rows = endpoints.map((endpoint) => toRow(ctx, product, endpoint, now));
  const parts = endpoints.map(({ id }) => ({ endpointId: id }));
  const secrets = endpoints.map(({ id, settings, isSecretGiven }) => ({
    ...sealSecret(ctx, product, { secret: settings.secret, isSecretGiven }),
    endpointId: id,
    createdAt: now,
  }));
  const changes = rows.map((row, index) =>
    endpointChange(now, row, 'endpoint_created', {
      mode: row.mode,
      ...(row.externalId && { externalId: row.externalId }),
      ...(row.certificateEncrypted && { withCertificate: true }),
      ...(row.oauth2Encrypted && { withOAuth: true }),
      ...(endpoints[index]?.isSecretGiven && { secretGiven: true }),
    }),
  );

  await tx.endpoint.createMany({ data: rows });
  await tx.lane.createMany({ data: parts });
  await tx.backlog.createMany({ data: parts });
  await tx.endpointSecret.createMany({ data: secrets });
  await recordChanges(tx, actor, changes);
}

export async function createEndpoint(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<EndpointWithSecret> {
  const { id: organizationId, productId } = await reachOrganization(
    ctx,
    actor,
    ref,
    'manage_endpoints',
  );
  const product = productById(ctx.products, productId);

  const { secret, ...wanted } = {
    headers: null,
    ...noSecurity,
    ...parseInput(createEndpointInput, input),
  };
  const environments = actor.kind === 'key' ? [actor.environment] : product.environments;
  const settings = checkNewEndpoint(ctx, product, environments, { ...wanted, secret });
  const { environment, external_id: externalId } = settings;
  const isSecretGiven = secret !== undefined;
  const request = {
    actor,
    requestId: form.requestId,
    about: ['endpoint', organizationId, environment],
  };

  const made = await createOnce(ctx, request, async (tx) => {
    await lockOrganization(tx, organizationId);
    await refuseIfExternalIdTaken(tx, { organizationId, environment, externalId });
    refuseIfFull(await tx.endpoint.count({ where: { organizationId, deletedAt: null } }));

    const id = newUuid(ctx.clock.now());
    await insertEndpoints(ctx, tx, actor, product, [
      { id, organizationId, settings, isSecretGiven },
    ]);
    const endpoint = await tx.endpoint.findUniqueOrThrow({ where: { id } });
    const seen = editableSettings(toSettingsView(ctx, actor, endpoint));
    return { id, secret: settings.secret, isSecretGiven, wanted, seen };
  });

  // The form may have been corrected between a lost answer and its repeat.
  const corrections = form.isFinal ? {} : changesBetween(made.wanted, wanted);
  if (Object.keys(corrections).length > 0) {
    await updateEndpoint(ctx, actor, made.id, corrections, { seen: made.seen });
  }
  return withSecret(ctx, actor, made.id, made, form);
}
