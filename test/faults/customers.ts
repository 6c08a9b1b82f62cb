// The organizations of a drill with their endpoints, and the server at which those receive.
import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from '../support/receiver';
import { seededRandom } from './random';
import {
  emptyNotes,
  noteAnswer,
  noteRequest,
  signedAt,
  type DrillEndpoint,
  type Mode,
  type Temper,
} from './receiving';
import type { Site } from './site';

/** A request that is sent before the last one has its answer arrives within this time. */
const ORDERED_ANSWER_MS = 10;
const USUAL_KINDS: Kind[] = ['event', 'batch', 'summary'];

type Kind = Mode | `ordered-${Mode}`;

interface Organization {
  id: string;
  temper: Temper;
  kinds?: Kind[];
  isCapped?: true;
  /** Its events have ordering keys, and those of one key are published one after the other. */
  isKeyed?: true;
}

export const organizations: Organization[] = [
  { id: 'steady-1', temper: 'steady' },
  { id: 'steady-2', temper: 'steady' },
  { id: 'steady-3', temper: 'steady', kinds: [...USUAL_KINDS, 'poll'] },
  { id: 'flaky-1', temper: 'flaky' },
  { id: 'flaky-2', temper: 'flaky' },
  { id: 'flaky-3', temper: 'flaky' },
  { id: 'capped', temper: 'flaky', isCapped: true },
  { id: 'restless', temper: 'steady', kinds: ['event', 'batch'] },
  { id: 'dead', temper: 'dead', kinds: ['event'] },
  {
    id: 'orderly',
    temper: 'flaky',
    kinds: ['ordered-event', 'ordered-batch', 'ordered-poll'],
    isKeyed: true,
  },
  {
    id: 'wronged',
    temper: 'picky',
    kinds: [...USUAL_KINDS, 'ordered-event', 'ordered-batch', 'ordered-poll'],
    isKeyed: true,
  },
  {
    id: 'forgetful',
    temper: 'steady',
    kinds: ['event', 'batch', 'poll', 'ordered-event'],
    isKeyed: true,
  },
];

export const ownerOf = (organization: string) => `owner@${organization}.example`;

export async function startCustomers(seed: string) {
  const random = seededRandom(`receivers ${seed}`);
  const endpointsByPath = new Map<string, DrillEndpoint>();

  const receiver = await startReceiver({
    async respond({ path: pathAndQuery, headers, body }, response) {
      receiver.requests.length = 0;
      const [path, version = 0] = pathAndQuery.split('?version=');
      const endpoint = endpointsByPath.get(path)!;
      endpoint.lastAtVersion[Number(version)] = Date.now();

      const id = String(headers['drill-event-id']);
      const signature = String(headers['drill-signature']);
      noteRequest(endpoint, { id, body, signature, beganAt: signedAt(signature) });
      if (endpoint.isOrdered) await sleep(ORDERED_ANSWER_MS);

      const mishap = noteAnswer(endpoint, id, random);
      if (mishap === 'hang') return;
      if (mishap === 'reset') return void response.destroy();
      // An answer that quotes the request is one more copy to be erased.
      const answer = endpoint.temper === 'picky' ? body : undefined;
      response.writeHead(mishap === null ? 200 : 500).end(answer);
    },
  });

  async function enroll(site: Site, cappedPlan: string) {
    // Neighbouring ids are in neighbouring shards, which one worker would hold all of.
    await site.sql('ALTER SEQUENCE organizations_id_seq INCREMENT BY 7');
    for (const { id: organization, temper, kinds = USUAL_KINDS, isCapped } of organizations) {
      await site.api('PUT', `/organizations/${organization}`, {
        name: organization,
        plan: isCapped ? cappedPlan : 'unlimited',
        owners: [ownerOf(organization)],
      });
      for (const kind of kinds) {
        const name = `${organization}/${kind}`;
        const url = `${receiver.origin}/${name}`;
        const mode = kind.replace('ordered-', '') as Mode;
        const isOrdered = kind !== mode;
        const { id, secret } = await site.api('POST', `/organizations/${organization}/endpoints`, {
          mode,
          ordered: isOrdered,
          ...(mode !== 'poll' && { url }),
          ...(mode === 'summary' && { summary_minutes: 1 }),
        });
        endpointsByPath.set(`/${name}`, {
          ...{ id, name, organization, mode, isOrdered, temper, secret, url },
          ...emptyNotes(),
        });
      }
    }
    return [...endpointsByPath.values()];
  }

  return { origin: receiver.origin, enroll, close: receiver.close };
}
