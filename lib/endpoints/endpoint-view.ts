import { can, type Actor } from '@/lib/access';
import type { FailureCause } from '@/lib/destinations';
import { endpointStatus } from '@/lib/delivery';
import { notFound } from '@/lib/values/refusal';
import type {
  EndpointFormat,
  EndpointMode,
  EndpointStatus,
  Environment,
  OrganizationRef,
} from '@/lib/values/vocabulary';
import type { Prisma, Row } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { pollUrl } from '@/lib/polling';
import { readMissed, type Missed } from '@/lib/recovery';
import { pickPlainColumns, type PlainColumns } from './plain-settings';
import type { NewSecret } from './seal-settings';
import { toSecurityView, type SecurityView } from './receiver-security/settings';

export interface LastAttempt {
  at: Date;
  deliveryId: string;
  status: number | null;
  /** Both null on success. */
  cause: FailureCause | null;
  error: string | null;
}

export interface EndpointView extends PlainColumns, SecurityView {
  id: string;
  organization: OrganizationRef;
  environment: Environment;
  /** Only its origin, for an actor who may not see more. */
  url: string;
  origin: string;
  /** In poll mode, where `url` is empty: where its reader fetches, and when it last did. */
  pollUrl: string | null;
  polledAt: Date | null;
  mode: EndpointMode;
  format: EndpointFormat;
  /** Null for all types, future ones too. */
  eventTypes: string[] | null;
  summaryMinutes: number | null;
  /** The values are never shown again. */
  headerNames: string[];
  /** Changes whenever the headers are saved, and tells nothing of their values. */
  headersVersion: string | null;
  /** Where its product says that requests come from. */
  egressAddresses: readonly string[];
  status: EndpointStatus;
  failingSince: Date | null;
  pausedAt: Date | null;
  pauseReason: 'manual' | 'failures' | null;
  /** Both are of the present URL. A test is no attempt. */
  lastAttempt: LastAttempt | null;
  lastTest: LastAttempt | null;
  missed: Missed | null;
  /** Changes with each new secret. */
  secretVersion: number | null;
  /** Until when each replaced secret still signs, soonest first. */
  oldSecretsExpireAt: Date[];
  /** Dropped events that the next batch will report. In another mode, no batch is to come. */
  unreportedDropped: number;
  createdAt: Date;
  /** When its settings were last changed. */
  updatedAt: Date | null;
}

/** A secret that was made here is shown this once. */
export type EndpointWithSecret = EndpointView & NewSecret;

export type SettingsView = Pick<
  EndpointView,
  | 'url'
  | 'mode'
  | 'format'
  | 'eventTypes'
  | 'summaryMinutes'
  | 'headerNames'
  | 'headersVersion'
  | keyof PlainColumns
  | keyof SecurityView
>;

export function toSettingsView(ctx: Context, actor: Actor, row: Row.Endpoint): SettingsView {
  return {
    url:
      row.mode === 'poll' || can(actor, 'see_urls', row.organizationId)
        ? ctx.cipher.decrypt(row.urlEncrypted)
        : row.urlOrigin,
    mode: row.mode,
    format: row.format,
    eventTypes: row.eventTypes.length > 0 ? row.eventTypes : null,
    summaryMinutes: row.summaryMinutes,
    headerNames: row.headerNames,
    headersVersion: row.headersEncrypted && hashToken(row.headersEncrypted),
    ...toSecurityView(row),
    ...pickPlainColumns(row),
  };
}

function lastAttemptOf(lane: Row.Lane | null): LastAttempt | null {
  if (lane === null || lane.lastAttemptAt === null || lane.lastDeliveryId === null) return null;
  return {
    at: lane.lastAttemptAt,
    deliveryId: lane.lastDeliveryId,
    status: lane.lastStatus,
    cause: lane.lastCause as FailureCause | null,
    error: lane.lastError,
  };
}

/** By the id of the test's delivery. */
async function readTests(ctx: Context, ids: string[]): Promise<Map<string, LastAttempt>> {
  if (ids.length === 0) return new Map();
  const attempts = await ctx.db.attempt.findMany({ where: { deliveryId: { in: ids } } });
  return new Map(
    attempts.map(({ startedAt: at, deliveryId, status, cause, error }) => [
      deliveryId,
      { at, deliveryId, status, cause: cause as FailureCause | null, error },
    ]),
  );
}

/** Newest first. The caller has checked that the actor may read these endpoints. */
export async function readEndpointViews(
  ctx: Context,
  actor: Actor,
  where: Prisma.EndpointWhereInput,
  take?: number,
): Promise<EndpointView[]> {
  const rows = await ctx.db.endpoint.findMany({
    where: { ...where, deletedAt: null },
    orderBy: { id: 'desc' },
    take,
    include: {
      organization: { select: { productId: true, externalId: true } },
      lane: true,
      backlog: true,
      secrets: {
        where: { OR: [{ expiresAt: null }, { expiresAt: { gt: ctx.clock.now() } }] },
        select: { id: true, expiresAt: true },
        orderBy: { id: 'asc' },
      },
    },
  });

  const tests = await readTests(
    ctx,
    rows.flatMap(({ lane }) => lane?.lastTestId ?? []),
  );
  // One at a time, so that a page with many endpoints leaves connections for others.
  const missed = new Map<string, Missed | null>();
  for (const row of rows) missed.set(row.id, await readMissed(ctx.db, row, ctx.clock.now()));

  return rows.map((row) => ({
    id: row.id,
    organization: row.organization,
    environment: row.environment,
    origin: row.urlOrigin,
    pollUrl: row.mode === 'poll' ? pollUrl(ctx, row.id) : null,
    polledAt: row.lane?.polledAt ?? null,
    ...toSettingsView(ctx, actor, row),
    egressAddresses: ctx.products.get(row.organization.productId)?.egressAddresses ?? [],
    status: endpointStatus(row.pausedAt, row.lane?.failingSince ?? null),
    failingSince: row.lane?.failingSince ?? null,
    pausedAt: row.pausedAt,
    pauseReason: row.pauseReason,
    lastAttempt: lastAttemptOf(row.lane),
    lastTest: tests.get(row.lane?.lastTestId ?? '') ?? null,
    missed: missed.get(row.id) ?? null,
    secretVersion: row.secrets.at(-1)?.id ?? null,
    oldSecretsExpireAt: row.secrets.flatMap(({ expiresAt }) => expiresAt ?? []),
    unreportedDropped: row.mode === 'batch' ? (row.backlog?.dropped ?? 0) : 0,
    createdAt: row.createdAt,
    updatedAt: row.updatedAt,
  }));
}

export async function readEndpointView(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<EndpointView> {
  const [view] = await readEndpointViews(ctx, actor, { id });
  if (view === undefined) throw notFound('endpoint');
  return view;
}
