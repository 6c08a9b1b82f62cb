import type { Actor } from '@/lib/access/actor';
import { suggestFormat } from '@/lib/destinations/chat';
import {
  chooseEventTypes,
  chooseOffered,
  chooseSummaryMinutes,
  endpointSettingsInput,
  MAX_ENDPOINTS,
  usualMode,
} from './endpoint-settings';
import { cleanEndpointUrl } from '@/lib/destinations/http/endpoint-url';
import { newUuid } from '@/lib/values/ids';
import { changesBetween, type FromForm } from '@/lib/values/edit';
import { parseInput } from '@/lib/values/parse-input';
import { productById } from '@/lib/catalog/product';
import { Refusal } from '@/lib/values/refusal';
import { newSecret } from '@/lib/destinations/http/secret';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { Queryable } from '@/lib/platform/database/database';
import { createOnce } from '@/lib/access/create-once';
import { lockOrganization } from '@/lib/access/lock-organization';
import { reachOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { openWindow } from '@/lib/delivery/summaries/change-window';
import { toSettingsView, type EndpointWithSecret } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { editableSettings } from './editable-settings';
import { withSecret } from './rotate-secret';
import { sealHeaders, sealUrl } from './seal-settings';
import { updateEndpoint } from './update-endpoint';

export const createEndpointInput = endpointSettingsInput;

async function refuseIfFull(tx: Queryable, organizationId: number): Promise<void> {
  const count = await tx.endpoint.count({ where: { organizationId, deletedAt: null } });
  if (count < MAX_ENDPOINTS) return;

  const message = `An organization can have ${MAX_ENDPOINTS} endpoints. Delete one first.`;
  throw new Refusal('too_many_endpoints', message, { values: { limit: MAX_ENDPOINTS } });
}

export async function createEndpoint(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<EndpointWithSecret> {
  const organization = await reachOrganization(ctx, actor, ref, 'manage_endpoints');
  const product = productById(ctx.products, organization.productId);

  const wanted = { headers: null, ...parseInput(createEndpointInput, input) };
  const url = cleanEndpointUrl(wanted.url, ctx.config.allowedOrigins, product.ports);
  const format = wanted.format ?? suggestFormat(url.url);
  const wantedMode = wanted.mode ?? usualMode(product, format);
  const mode = chooseOffered('mode', product.modes, wantedMode);
  const environments = actor.kind === 'key' ? [actor.environment] : product.environments;
  const settings = {
    ...sealUrl(ctx, url),
    ...sealHeaders(ctx, product, wanted.headers),
    format,
    mode,
    environment: chooseOffered('environment', environments, wanted.environment),
    eventTypes: chooseEventTypes(product, wanted.event_types),
    summaryMinutes: chooseSummaryMinutes(product, mode, wanted.summary_minutes),
    rateLimitPerMinute: wanted.rate_limit_per_minute,
  };
  const request = {
    actor,
    requestId: form.requestId,
    about: ['endpoint', organization.id, settings.environment],
  };

  const made = await createOnce(ctx, request, async (tx) => {
    await lockOrganization(tx, organization.id);
    await refuseIfFull(tx, organization.id);

    const now = ctx.clock.now();
    const secret = newSecret(product);
    const endpoint = await tx.endpoint.create({
      data: {
        ...settings,
        id: newUuid(now),
        organizationId: organization.id,
        createdAt: now,
        lane: { create: {} },
        backlog: { create: {} },
        secrets: { create: { secretEncrypted: ctx.cipher.encrypt(secret), createdAt: now } },
      },
    });
    await openWindow(tx, endpoint.id, now);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_created', { mode });
    const seen = editableSettings(toSettingsView(ctx, actor, endpoint));
    return { id: endpoint.id, secret, wanted, seen };
  });

  // The form may have been corrected between a lost answer and its repeat.
  const corrections = changesBetween(made.wanted, wanted);
  if (Object.keys(corrections).length > 0) {
    await updateEndpoint(ctx, actor, made.id, corrections, { seen: made.seen });
  }
  return withSecret(ctx, actor, made.id, made.secret, form);
}
