// The organizations of a drill, and receivers that note all that they see.
import { createHash } from 'node:crypto';
import { verify } from '@/sdk/src/verify';
import { startReceiver } from '../support/receiver';
import { seededRandom } from './random';
import type { Site } from './site';

/** Fewer than the schedule has attempts, so only a fault of ours could end a delivery as failed. */
const MAX_MISHAPS_PER_DELIVERY = 3;
/** Batches and summaries are few, so they need a higher chance to meet any. */
const MISHAP_CHANCE = { event: 0.04, batch: 0.25, summary: 0.4 };
const MODES = ['event', 'batch', 'summary'] as const;

export type Temper = 'steady' | 'flaky' | 'dead';
export type Mishap = 'error' | 'reset' | 'hang';

export interface Sighting {
  at: number;
  id: string;
  digest: string;
  isSigned: boolean;
  /** Null if it was answered with 200. */
  mishap: Mishap | null;
}

export interface DrillEndpoint {
  id: string;
  name: string;
  organization: string;
  mode: (typeof MODES)[number];
  temper: Temper;
  secret: string;
  sightings: Sighting[];
  /** The first body that came with each id. */
  bodies: Map<string, Record<string, never>>;
}

export const organizations: { id: string; temper: Temper; isCapped?: true }[] = [
  { id: 'steady-1', temper: 'steady' },
  { id: 'steady-2', temper: 'steady' },
  { id: 'steady-3', temper: 'steady' },
  { id: 'flaky-1', temper: 'flaky' },
  { id: 'flaky-2', temper: 'flaky' },
  { id: 'flaky-3', temper: 'flaky' },
  { id: 'capped', temper: 'flaky', isCapped: true },
  { id: 'dead', temper: 'dead' },
];

export const ownerOf = (organization: string) => `owner@${organization}.example`;

function drawMishap(endpoint: DrillEndpoint, random: () => number): Mishap | null {
  if (random() >= MISHAP_CHANCE[endpoint.mode]) return null;
  const kind = random();
  if (kind < 0.1) return 'hang';
  return kind < 0.55 ? 'reset' : 'error';
}

export async function startCustomers(seed: string) {
  const random = seededRandom(`receivers ${seed}`);
  const endpointsByPath = new Map<string, DrillEndpoint>();
  const mishapCounts = new Map<string, number>();

  function chooseMishap(endpoint: DrillEndpoint, id: string): Mishap | null {
    if (endpoint.temper !== 'flaky') return endpoint.temper === 'dead' ? 'error' : null;
    const key = `${endpoint.name} ${id}`;
    const count = mishapCounts.get(key) ?? 0;
    const mishap = count < MAX_MISHAPS_PER_DELIVERY ? drawMishap(endpoint, random) : null;
    if (mishap !== null) mishapCounts.set(key, count + 1);
    return mishap;
  }

  const receiver = await startReceiver({
    respond({ path, headers, body }, response) {
      receiver.requests.length = 0;
      const endpoint = endpointsByPath.get(path)!;
      const id = String(headers['drill-event-id']);
      const mishap = chooseMishap(endpoint, id);
      endpoint.sightings.push({
        at: Date.now(),
        id,
        digest: createHash('sha1').update(body).digest('base64'),
        isSigned: verify({ body, signature: headers['drill-signature'], secret: endpoint.secret }),
        mishap,
      });
      if (!endpoint.bodies.has(id)) endpoint.bodies.set(id, JSON.parse(body.toString()));

      if (mishap === null) return 200;
      if (mishap === 'error') return 500;
      if (mishap === 'reset') response.destroy();
    },
  });

  async function enroll(site: Site, cappedPlan: string) {
    for (const { id: organization, temper, isCapped } of organizations) {
      await site.api('PUT', `/organizations/${organization}`, {
        name: organization,
        plan: isCapped ? cappedPlan : 'unlimited',
        owners: [ownerOf(organization)],
      });
      for (const mode of temper === 'dead' ? MODES.slice(0, 1) : MODES) {
        const name = `${organization}/${mode}`;
        const { id, secret } = await site.api('POST', `/organizations/${organization}/endpoints`, {
          url: `${receiver.origin}/${name}`,
          mode,
          ...(mode === 'summary' && { summary_minutes: 1 }),
        });
        const seen = { sightings: [], bodies: new Map() };
        endpointsByPath.set(`/${name}`, { id, name, organization, mode, temper, secret, ...seen });
      }
    }
    return [...endpointsByPath.values()];
  }

  return { origin: receiver.origin, enroll, close: receiver.close };
}
