// Customers who poll. One that has a mishap gives up on the rest of its page, and reads on from the
// last event that it has taken.
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from './random';
import { noteAnswer, noteRequest, type DrillEndpoint } from './receiving';
import type { Site } from './site';

/** This keeps the pages of a busy endpoint from holding one event each. */
const REST_MS = 250;
/** A wrong event has to stay unacknowledged for long enough to be withdrawn. */
const AFTER_REFUSAL_MS = 1000;
const PAGE_SIZE = 200;

export function startReaders(site: Site, endpoints: DrillEndpoint[], seed: string) {
  const random = seededRandom(`readers ${seed}`);
  const surprises: string[] = [];
  let isFinishing = false;

  async function read(endpoint: DrillEndpoint) {
    const query = new URLSearchParams({ limit: `${PAGE_SIZE}`, wait: '1', with_headers: 'true' });
    while (!isFinishing) {
      const beganAt = Date.now();
      const path = `/poll/${endpoint.id}?${query}`;
      const { ok, status, answer } = await site.insist('GET', path, undefined, {
        token: endpoint.secret,
      });
      if (!ok) return void surprises.push(`${endpoint.name} got ${status} ${answer.code}`);

      let restMs = answer.data.length === PAGE_SIZE ? 0 : REST_MS;
      for (const { id, body, headers, cursor } of answer.data) {
        const signature = new Headers(headers).get('drill-signature')!;
        noteRequest(endpoint, { id, body: Buffer.from(body), signature, beganAt });
        if (noteAnswer(endpoint, id, random) !== null) {
          restMs = endpoint.temper === 'picky' ? AFTER_REFUSAL_MS : 0;
          break;
        }
        query.set('cursor', cursor);
      }
      await sleep(restMs);
    }
  }
  const running = Promise.all(endpoints.filter(({ mode }) => mode === 'poll').map(read));

  return async function finish() {
    isFinishing = true;
    await running;
    return surprises;
  };
}
