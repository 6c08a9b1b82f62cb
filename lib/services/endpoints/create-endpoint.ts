import type { Actor } from '@/lib/domain/actor';
import { suggestFormat } from '@/lib/domain/chat';
import {
  chooseEventTypes,
  chooseOffered,
  chooseSummaryMinutes,
  endpointSettingsInput,
  MAX_ENDPOINTS,
  usualMode,
} from '@/lib/domain/endpoint-settings';
import { cleanEndpointUrl } from '@/lib/domain/endpoint-url';
import { newUuid } from '@/lib/domain/ids';
import { parseInput } from '@/lib/domain/parse-input';
import { productById } from '@/lib/domain/product';
import { Refusal } from '@/lib/domain/refusal';
import { newSecret } from '@/lib/domain/signature';
import type { OrganizationRef } from '@/lib/domain/vocabulary';
import type { Queryable } from '@/lib/infra/database';
import { lockOrganization } from '../access/lock-organization';
import { reachOrganization } from '../access/reach';
import type { Context } from '../context';
import { openWindow } from '../summaries/change-window';
import { readEndpointView, type EndpointWithSecret } from './endpoint-view';
import { recordEndpointChange } from './record-endpoint-change';
import { sealHeaders, sealUrl } from './seal-settings';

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
): Promise<EndpointWithSecret> {
  const organization = await reachOrganization(ctx, actor, ref, 'manage_endpoints');
  const product = productById(ctx.products, organization.productId);

  const wanted = parseInput(createEndpointInput, input);
  const url = cleanEndpointUrl(wanted.url, ctx.config.allowedOrigins);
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
  const secret = newSecret(product);

  const id = await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organization.id);
    await refuseIfFull(tx, organization.id);

    const now = ctx.clock.now();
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
    return endpoint.id;
  });
  return { ...(await readEndpointView(ctx, actor, id)), secret };
}
