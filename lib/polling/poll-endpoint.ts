import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import type { HandedOut } from '@/lib/delivery';
import { signedHeaders } from '@/lib/destinations';
import { Signal } from '@/lib/platform/signal';
import { tooBusy, type WaitLimit } from '@/lib/platform/wait-limit';
import { pageLimit } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { MINUTE, SECOND } from '@/lib/values/time';
import { admitReader, type Admitted } from './admit-reader';
import { readCursor, writeCursor } from './cursor';
import { turnPage } from './turn-page';
import type { WaitingReaders } from './waiting-readers';

const MAX_WAIT_SECONDS = 30;
/** A read that finds nothing is written down no more often than this. */
const NOTE_READ_MS = MINUTE;
const WHILE_LOCKED_MS = 25;

export const pollQuery = z.object({
  cursor: z
    .string()
    .optional()
    .describe('Acknowledges all up to it. Absent: start at the first that is not acknowledged.'),
  limit: pageLimit.describe('The most events in the answer, which also ends at about 1 MiB.'),
  wait: z.coerce
    .number()
    .min(0)
    .max(MAX_WAIT_SECONDS)
    .default(0)
    .describe('How many seconds to wait for an event, if there is none.'),
  with_headers: z
    .enum(['true', 'false'])
    .default('false')
    .describe('Give each body as text, with its id, type, cursor and the headers of a POST.'),
});

export interface PollRequest {
  endpointId: string;
  /** The bearer token. */
  secret: string;
  query: unknown;
  /** Bounds the time spent on the database. The wait for an event does not count. */
  waitLimit: WaitLimit;
  /** Aborts when the reader has hung up. */
  left: AbortSignal;
}

export interface PolledMessage {
  id: string;
  type: string;
  /** Acknowledges this message and those before it. */
  cursor: string;
  /** Only if they were asked for. */
  headers?: Record<string, string>;
  body: string;
}

interface PollAnswer {
  messages: PolledMessage[];
  nextCursor: string;
}

/** Only the reader's own secret signs, as it has no business with the endpoint's others. */
function toMessage(
  ctx: Context,
  endpoint: Admitted,
  delivery: HandedOut,
  withHeaders: boolean,
): PolledMessage {
  const { type, body } = delivery;
  if (body === null) throw new Error(`An event of the pending delivery ${delivery.id} is missing.`);
  const id = delivery.eventId ?? delivery.id;
  const cursor = writeCursor(endpoint.pollKey, delivery.position);
  if (!withHeaders) return { id, type, cursor, body };

  const product = productById(ctx.products, endpoint.productId);
  const isTest = delivery.kind === 'test';
  const outgoing = { id, type, body: Buffer.from(body), now: ctx.clock.now(), isTest };
  const secret = { ...endpoint.secret, expiresAt: null };
  const headers = Object.fromEntries(signedHeaders(product, [secret], outgoing));
  return { id, type, cursor, headers, body };
}

/** The reader is admitted anew at each look, so a secret that has been revoked ends its wait. */
async function look(
  ctx: Context,
  { endpointId, secret, waitLimit }: PollRequest,
  { cursor, limit, with_headers: withHeaders }: z.output<typeof pollQuery>,
): Promise<PollAnswer & { secretEndsAt: Date | null }> {
  while (!waitLimit.isOver) {
    const endpoint = await admitReader(ctx, endpointId, secret);
    const acknowledged = readCursor(endpoint.pollKey, cursor);
    const sinceNoted = ctx.clock.now().getTime() - (endpoint.polledAt?.getTime() ?? 0);
    const isIdle = !endpoint.hasPending && sinceNoted < NOTE_READ_MS;
    const page = isIdle ? [] : await turnPage(ctx, { endpoint, acknowledged, limit });

    if (page !== null) {
      return {
        messages: page.map((each) => toMessage(ctx, endpoint, each, withHeaders === 'true')),
        nextCursor: writeCursor(endpoint.pollKey, page.at(-1)?.position ?? acknowledged),
        secretEndsAt: endpoint.secret.expiresAt,
      };
    }
    await sleep(WHILE_LOCKED_MS);
  }
  throw tooBusy();
}

/** Acknowledges what the cursor covers, and answers with what follows, waiting for it if asked to. */
export async function pollEndpoint(
  ctx: Context,
  waiting: WaitingReaders,
  asked: PollRequest,
): Promise<PollAnswer> {
  const request = { ...asked, endpointId: asked.endpointId.toLowerCase() };
  const query = parseInput(pollQuery, request.query);
  const deadline = performance.now() + query.wait * SECOND;
  const isOver = (): boolean =>
    performance.now() >= deadline || waiting.isStopping || request.left.aborted;

  // It listens before it looks, so that no event can come between the two.
  const news = new Signal();
  const stopWaiting = query.wait > 0 ? waiting.add(request.endpointId, news) : null;
  request.left.addEventListener('abort', () => news.ring());
  try {
    for (;;) {
      const answer = await request.waitLimit.wait(look(ctx, request, query));
      if (answer.messages.length > 0 || isOver()) return answer;

      const secretLastsMs =
        (answer.secretEndsAt?.getTime() ?? Infinity) - ctx.clock.now().getTime();
      await news.wait(Math.min(deadline - performance.now(), secretLastsMs));
      if (isOver()) return answer;
    }
  } finally {
    stopWaiting?.();
  }
}
