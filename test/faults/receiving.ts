// What a customer does with a delivery, whether it was sent or fetched, and the notes that it keeps.
// A million deliveries must fit in memory, so those are a few numbers each, and no bodies but summaries.
import { hash } from 'node:crypto';
import { verify } from '@/sdk/src/verify';
import { numberOf } from './events';

/** Fewer than the schedule has attempts, so only a fault of ours could end a delivery as failed. */
const MAX_MISHAPS_PER_DELIVERY = 3;
/** Batches and summaries are few, so they need a higher chance to meet any. */
const MISHAP_CHANCE = { event: 0.04, poll: 0.04, batch: 0.25, summary: 0.4 };

export type Mode = 'event' | 'batch' | 'summary' | 'poll';
/** One that is picky refuses wrong events, which keeps them in the queue to be withdrawn. */
export type Temper = 'steady' | 'flaky' | 'picky' | 'dead';
type Mishap = 'error' | 'reset' | 'hang';

/** All that a receiver has seen under one id. */
export interface Seen {
  digest: number;
  /** The numbers of its events. */
  events: number[];
  holdsWrong: boolean;
  dropped: number;
  mishaps: number;
  firstAt: number;
  /** Its latest attempt began no earlier than this. */
  beganAt: number;
  /** How often it was answered with 200, and when last. */
  taken: number;
  takenAt: number;
  /** How many ids its endpoint had seen when it was first taken. */
  takenAfter: number;
  /** Calls of Resend that may have reached Postbode, and that no request has been put down to. */
  resendsOpen: number;
}

export function emptyNotes() {
  return {
    /** In the order in which they first came. */
    seen: new Map<string, Seen>(),
    lastTakenId: null as string | null,
    summaries: new Map<string, Record<string, never>>(),
    requests: 0,
    lastRequestAt: 0,
    /** Null stands for an answer of 200. */
    mishaps: new Set<Mishap | null>(),
    alteredOrUnsigned: [] as string[],
    /** Requests that nobody asked for, each with its time and that at which it had last been taken. */
    repeats: [] as { id: string; at: number; takenAt: number }[],
    /** The numbers of the events for which a replay was asked. */
    replayed: new Set<number>(),
    /** The time of the last request at each version of the URL. */
    lastAtVersion: [] as number[],
  };
}

export interface DrillEndpoint extends ReturnType<typeof emptyNotes> {
  id: string;
  name: string;
  organization: string;
  mode: Mode;
  isOrdered: boolean;
  temper: Temper;
  secret: string;
  /** Without the query, which a change of URL adds. */
  url: string;
}

interface Request {
  id: string;
  body: Buffer;
  signature: string;
  beganAt: number;
}

/** The start of the second in which an attempt began, however long it was on its way. */
export function signedAt(signature: string) {
  return Number(/\bt=(\d+)/.exec(signature)![1]) * 1000;
}

export function isReplayed({ replayed }: DrillEndpoint, { events }: Seen) {
  return events.some((number) => replayed.has(number));
}

function firstSight(endpoint: DrillEndpoint, { id, body }: Request, digest: number): Seen {
  const parsed = JSON.parse(body.toString());
  if (endpoint.mode === 'summary') endpoint.summaries.set(id, parsed);
  const items = ['event', 'poll'].includes(endpoint.mode) ? [parsed.data] : (parsed.events ?? []);
  return {
    digest,
    events: items.map(({ ref }) => numberOf(ref)),
    holdsWrong: items.some(({ wrong }) => wrong !== undefined),
    dropped: parsed.dropped ?? 0,
    mishaps: 0,
    firstAt: Date.now(),
    beganAt: 0,
    taken: 0,
    takenAt: 0,
    takenAfter: Infinity,
    resendsOpen: 0,
  };
}

export function noteRequest(endpoint: DrillEndpoint, request: Request) {
  const { id, body, signature, beganAt } = request;
  endpoint.requests += 1;
  endpoint.lastRequestAt = Date.now();

  const digest = hash('sha1', body, 'buffer').readInt32BE();
  const seen = endpoint.seen.get(id) ?? firstSight(endpoint, request, digest);
  endpoint.seen.set(id, seen);
  seen.beganAt = Math.max(seen.beganAt, beganAt);

  const isSigned = verify({ body, signature, secret: endpoint.secret });
  if (!isSigned || digest !== seen.digest) endpoint.alteredOrUnsigned.push(id);

  if (seen.resendsOpen > 0) {
    seen.resendsOpen -= 1;
  } else if (seen.taken > 0 && !isReplayed(endpoint, seen)) {
    endpoint.repeats.push({ id, at: Date.now(), takenAt: seen.takenAt });
  }
}

function drawMishap({ temper, mode }: DrillEndpoint, seen: Seen, random: () => number) {
  if (temper === 'dead') return 'error';
  if (temper === 'steady' || seen.mishaps >= MAX_MISHAPS_PER_DELIVERY) return null;
  if (temper === 'picky') return seen.holdsWrong ? 'error' : null;
  if (random() >= MISHAP_CHANCE[mode]) return null;
  const kind = random();
  if (kind < 0.1) return 'hang';
  return kind < 0.55 ? 'reset' : 'error';
}

/** Decides what becomes of a request that has been noted. Null means that it is taken. */
export function noteAnswer(endpoint: DrillEndpoint, id: string, random: () => number) {
  const seen = endpoint.seen.get(id)!;
  const mishap = drawMishap(endpoint, seen, random);
  endpoint.mishaps.add(mishap);
  if (mishap !== null) {
    seen.mishaps += 1;
    return mishap;
  }
  seen.taken += 1;
  seen.takenAt = Date.now();
  seen.takenAfter = Math.min(seen.takenAfter, endpoint.seen.size);
  endpoint.lastTakenId = id;
  return null;
}
