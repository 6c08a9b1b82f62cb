// The organizations of a drill, and receivers that note all that they see. A million deliveries must
// fit in memory, so they keep a few numbers of each and no bodies but summaries.
import { hash } from 'node:crypto';
import { verify } from '@/sdk/src/verify';
import { startReceiver, type ReceivedRequest } from '../support/receiver';
import { seededRandom } from './random';
import type { Site } from './site';

/** Fewer than the schedule has attempts, so only a fault of ours could end a delivery as failed. */
const MAX_MISHAPS_PER_DELIVERY = 3;
/** Batches and summaries are few, so they need a higher chance to meet any. */
const MISHAP_CHANCE = { event: 0.04, batch: 0.25, summary: 0.4 };
const MODES = ['event', 'batch', 'summary'] as const;

type Mode = (typeof MODES)[number];
type Temper = 'steady' | 'flaky' | 'dead';
type Mishap = 'error' | 'reset' | 'hang';

/** All that a receiver has seen under one id. */
export interface Seen {
  digest: number;
  /** The numbers of its events. */
  events: number[];
  dropped: number;
  mishaps: number;
  /** How often it was answered with 200, and when last. */
  taken: number;
  takenAt: number;
  /** Calls of Resend that may have reached Postbode, and that no request has been put down to. */
  resendsOpen: number;
}

export interface DrillEndpoint {
  id: string;
  name: string;
  organization: string;
  mode: Mode;
  temper: Temper;
  secret: string;
  /** Without the query, which a change of URL adds. */
  url: string;
  seen: Map<string, Seen>;
  lastTakenId: string | null;
  summaries: Map<string, Record<string, never>>;
  requests: number;
  lastRequestAt: number;
  /** Null stands for an answer of 200. */
  mishaps: Set<Mishap | null>;
  alteredOrUnsigned: string[];
  /** Requests that nobody asked for, each with the time at which its body had last been taken. */
  repeats: { id: string; takenAt: number }[];
  /** The time of the last request at each version of the URL. */
  lastAtVersion: number[];
}

export const organizations: { id: string; temper: Temper; modes?: Mode[]; isCapped?: true }[] = [
  { id: 'steady-1', temper: 'steady' },
  { id: 'steady-2', temper: 'steady' },
  { id: 'steady-3', temper: 'steady' },
  { id: 'flaky-1', temper: 'flaky' },
  { id: 'flaky-2', temper: 'flaky' },
  { id: 'flaky-3', temper: 'flaky' },
  { id: 'capped', temper: 'flaky', isCapped: true },
  { id: 'restless', temper: 'steady', modes: ['event', 'batch'] },
  { id: 'dead', temper: 'dead', modes: ['event'] },
];

export const ownerOf = (organization: string) => `owner@${organization}.example`;

export interface Draft {
  /** Events are numbered as they are drafted, and carry the number in their reference. */
  number: number;
  organization: string;
  type: string;
}

export function toEvent({ number, organization, type }: Draft) {
  const ref = `ref-${number}`;
  return { organization, type, idempotency_key: ref, data: { ref, text: 'ñ😊 '.repeat(20) } };
}

export const numberOf = (reference: string) => Number(reference.slice('ref-'.length));

function drawMishap({ temper, mode }: DrillEndpoint, seen: Seen, random: () => number) {
  if (temper !== 'flaky') return temper === 'dead' ? 'error' : null;
  if (seen.mishaps >= MAX_MISHAPS_PER_DELIVERY || random() >= MISHAP_CHANCE[mode]) return null;
  const kind = random();
  if (kind < 0.1) return 'hang';
  return kind < 0.55 ? 'reset' : 'error';
}

function noteBody(endpoint: DrillEndpoint, id: string, { headers, body }: ReceivedRequest): Seen {
  const digest = hash('sha1', body, 'buffer').readInt32BE();
  let seen = endpoint.seen.get(id);
  if (seen === undefined) {
    const parsed = JSON.parse(body.toString());
    if (endpoint.mode === 'summary') endpoint.summaries.set(id, parsed);
    const items = endpoint.mode === 'event' ? [parsed.data] : (parsed.events ?? []);
    const events = items.map(({ ref }) => numberOf(ref));
    const dropped = parsed.dropped ?? 0;
    seen = { digest, events, dropped, mishaps: 0, taken: 0, takenAt: 0, resendsOpen: 0 };
    endpoint.seen.set(id, seen);
  }

  const isSigned = verify({ body, signature: headers['drill-signature'], secret: endpoint.secret });
  if (!isSigned || digest !== seen.digest) endpoint.alteredOrUnsigned.push(id);
  return seen;
}

export async function startCustomers(seed: string) {
  const random = seededRandom(`receivers ${seed}`);
  const endpointsByPath = new Map<string, DrillEndpoint>();

  const receiver = await startReceiver({
    respond(request, response) {
      receiver.requests.length = 0;
      const [path, version = 0] = request.path.split('?version=');
      const endpoint = endpointsByPath.get(path)!;
      const id = String(request.headers['drill-event-id']);
      const now = Date.now();
      endpoint.requests += 1;
      endpoint.lastRequestAt = now;
      endpoint.lastAtVersion[Number(version)] = now;

      const seen = noteBody(endpoint, id, request);
      if (seen.resendsOpen > 0) seen.resendsOpen -= 1;
      else if (seen.taken > 0) endpoint.repeats.push({ id, takenAt: seen.takenAt });

      const mishap = drawMishap(endpoint, seen, random);
      endpoint.mishaps.add(mishap);
      if (mishap === null) {
        seen.taken += 1;
        seen.takenAt = now;
        endpoint.lastTakenId = id;
        return 200;
      }
      seen.mishaps += 1;
      if (mishap === 'error') return 500;
      if (mishap === 'reset') response.destroy();
    },
  });

  async function enroll(site: Site, cappedPlan: string) {
    // Neighbouring ids are in neighbouring shards, which one worker would hold all of.
    await site.sql('ALTER SEQUENCE organizations_id_seq INCREMENT BY 7');
    for (const { id: organization, temper, modes = MODES, isCapped } of organizations) {
      await site.api('PUT', `/organizations/${organization}`, {
        name: organization,
        plan: isCapped ? cappedPlan : 'unlimited',
        owners: [ownerOf(organization)],
      });
      for (const mode of modes) {
        const name = `${organization}/${mode}`;
        const url = `${receiver.origin}/${name}`;
        const { id, secret } = await site.api('POST', `/organizations/${organization}/endpoints`, {
          url,
          mode,
          ...(mode === 'summary' && { summary_minutes: 1 }),
        });
        endpointsByPath.set(`/${name}`, {
          ...{ id, name, organization, mode, temper, secret, url },
          seen: new Map(),
          lastTakenId: null,
          summaries: new Map(),
          requests: 0,
          lastRequestAt: 0,
          mishaps: new Set(),
          alteredOrUnsigned: [],
          repeats: [],
          lastAtVersion: [],
        });
      }
    }
    return [...endpointsByPath.values()];
  }

  return { origin: receiver.origin, enroll, close: receiver.close };
}
