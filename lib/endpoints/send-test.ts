import { z } from 'zod';
import {
  lockOrganization,
  reachEndpoint,
  takeTurn,
  type Actor,
  type EndpointWithOrganization,
} from '@/lib/access';
import {
  bodyType,
  exampleMessage,
  isProxyError,
  openEndpoint,
  testMessage,
  type AttemptResult,
  type OpenEndpoint,
} from '@/lib/destinations';
import { newUuid } from '@/lib/values/ids';
import { parseInput } from '@/lib/values/parse-input';
import { productById } from '@/lib/catalog';
import { notFound, Refusal } from '@/lib/values/refusal';
import { MINUTE } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit';
import {
  bringRetriesForward,
  lockEndpoint,
  recordTest,
  refuseIfPaused,
  writeBody,
} from '@/lib/delivery';
import { queueTest } from '@/lib/polling';

const TEST_RATE = { limit: 10, perMs: MINUTE };
const QUEUED = { ok: true, status: null, cause: null, error: null, response: null, durationMs: 0 };

export const sendTestInput = z.strictObject({
  event_type: z.string().nullish().describe("Send this type's example instead of a plain test."),
});

export interface TestResult extends Omit<AttemptResult, 'retryAfterSeconds'> {
  ok: boolean;
  deliveryId: string;
}

async function refuseIfTooOften(ctx: Context, endpointId: string): Promise<void> {
  if (await takeTurn(ctx, `test ${endpointId}`, TEST_RATE)) return;

  const message = `An endpoint can have ${TEST_RATE.limit} tests a minute. Try again shortly.`;
  throw new Refusal('rate_limited', message, {
    reason: 'too_many_tests',
    values: { limit: TEST_RATE.limit },
    retryAfterSeconds: 60,
  });
}

/** It says nothing of the endpoint, so no test is recorded. */
function refuseIfProxyFailed(ctx: Context, error: unknown): never {
  if (!isProxyError(error)) throw error;
  ctx.log.error({ reason: error.message }, 'A test was not sent, as the proxy failed');
  const message = 'The test was not sent, as our outgoing proxy failed. Try again later.';
  throw new Refusal('unavailable', message, { reason: 'proxy_failed' });
}

async function openWithSecrets(
  ctx: Context,
  endpoint: EndpointWithOrganization,
): Promise<OpenEndpoint> {
  const secrets = await ctx.db.endpointSecret.findMany({
    where: { endpointId: endpoint.id },
    orderBy: { id: 'desc' },
  });
  if (secrets.length === 0) throw notFound('endpoint');
  return openEndpoint(ctx, { ...endpoint, productId: endpoint.organization.productId, secrets });
}

/** Nothing can be sent to an endpoint in poll mode, so its test waits for the reader. */
async function queueForReader(
  ctx: Context,
  actor: Actor,
  reached: EndpointWithOrganization,
  test: Parameters<typeof queueTest>[3],
): Promise<void> {
  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    refuseIfPaused(endpoint);
    await queueTest(ctx, tx, endpoint, test);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_tested', { ok: true });
  });
}

/** One signed attempt, now. It is kept in the history, and touches neither health nor quota. */
export async function sendTest(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
): Promise<TestResult> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const { event_type: exampleType } = parseInput(sendTestInput, input);
  const product = productById(ctx.products, endpoint.organization.productId);

  const now = ctx.clock.now();
  const message = exampleType
    ? exampleMessage(product, endpoint.mode, exampleType, now)
    : testMessage(product, endpoint, now);
  const eventId = message.kind === 'event' ? message.event.id : null;
  const deliveryId = message.kind === 'event' ? newUuid(now) : message.id;
  const type = bodyType(product, message);
  const body = writeBody(ctx, product, endpoint.format, message, deliveryId);

  await refuseIfTooOften(ctx, endpoint.id);
  if (endpoint.mode === 'poll') {
    await queueForReader(ctx, actor, endpoint, { id: deliveryId, type, body, eventId });
    return { ...QUEUED, deliveryId };
  }

  const opened = await openWithSecrets(ctx, endpoint);
  const outgoing = { id: eventId ?? deliveryId, type, body: Buffer.from(body), now, isTest: true };
  // Someone is waiting for the result, so it goes before endpoints that do not answer.
  const result = await opened
    .send(() => outgoing, { answers: true })
    .catch((error: unknown) => refuseIfProxyFailed(ctx, error));
  const { status, cause, error, response, durationMs } = result;
  const attempt = { deliveryId, status, cause, error, response, durationMs };
  const ok = cause === null;

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, endpoint.organizationId);
    const { id: endpointId, organizationId, format } = endpoint;
    const test = { id: deliveryId, organizationId, endpointId, format, type, eventId, body };
    await recordTest(tx, test, { ...attempt, startedAt: now }, ctx.clock.now());
    // The URL may have changed while the test was under way.
    await tx.lane.updateMany({
      where: { endpointId, endpoint: { urlEncrypted: endpoint.urlEncrypted } },
      data: { lastTestId: deliveryId },
    });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_tested', { ok });
  });

  if (ok) await bringRetriesForward(ctx, endpoint, { asExtra: true });
  return { ...attempt, ok };
}
