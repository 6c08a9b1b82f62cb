// Someone on call, who withdraws, erases and replays events while they are being sent.
import { setTimeout as sleep } from 'node:timers/promises';
import { wrongTextOf } from './events';
import type { Acknowledged, Publisher } from './publisher';
import { seededRandom } from './random';
import type { DrillEndpoint } from './receiving';
import type { Site } from './site';

const WRONG_EVENTS_AT_ONCE = 4;
/** The wrong events may have been dropped, and then they are never in a batch. */
const WAIT_FOR_BATCH_MS = 4000;
const REPLAY_EVERY_MS = 3000;
const MAX_REPLAYED_AT_ONCE = 1200;

export interface Incident {
  action: 'withdraw' | 'erase';
  text: string;
  events: Acknowledged[];
  answeredAt: number;
}

export interface Replay {
  endpoint: DrillEndpoint;
  numbers: number[];
  askedAt: number;
  /** As it was answered. */
  count: number;
}

export function startOnCall(
  site: Site,
  publisher: Publisher,
  endpoints: DrillEndpoint[],
  seed: string,
) {
  const random = seededRandom(`on call ${seed}`);
  const incidents: Incident[] = [];
  const replays: Replay[] = [];
  const surprises: string[] = [];
  let isFinishing = false;

  async function call(path: string, body: unknown) {
    const { ok, status, answer } = await site.insist('POST', path, body);
    if (!ok) surprises.push(`POST ${path} gave ${status} ${answer.code}`);
    return answer;
  }

  /** The batch then awaits its retry, and has to be made again for its other events. */
  async function waitForRefusedBatch(since: number) {
    const { seen } = endpoints.find(({ name }) => name === 'wronged/batch')!;
    const isRefused = () => [...seen.values()].some((one) => one.holdsWrong && one.firstAt > since);
    while (!isRefused() && !isFinishing && Date.now() < since + WAIT_FOR_BATCH_MS) await sleep(50);
  }

  /** Both actions take turns at coming during the first attempts, and during the retries. */
  async function takeBack(index: number) {
    const text = wrongTextOf(index);
    const publishedAt = Date.now();
    const events = await publisher.publishWrong('wronged', text, WRONG_EVENTS_AT_ONCE);
    if (index % 4 < 2) await waitForRefusedBatch(publishedAt);
    else await sleep(50 * random());

    const action = index % 2 === 0 ? 'withdraw' : 'erase';
    const selection = action === 'erase' ? { contains: text } : { ids: events.map(({ id }) => id) };
    await call(`/events/${action}`, { organization: 'wronged', ...selection });
    incidents.push({ action, text, events, answeredAt: Date.now() });
  }

  async function replay(endpoint: DrillEndpoint, events: Acknowledged[]) {
    const numbers = events.map(({ number }) => number);
    for (const number of numbers) endpoint.replayed.add(number);
    const askedAt = Date.now();
    const ids = events.map(({ id }) => id);
    const { count } = await call(`/endpoints/${endpoint.id}/replay`, { ids });
    replays.push({ endpoint, numbers, askedAt, count });
  }

  async function keepTakingBack() {
    for (let index = 0; !isFinishing; index += 1) await takeBack(index);
  }

  /** Each time it is one endpoint's turn, with the newest events, of which some are still on their way. */
  async function keepReplaying() {
    const forgetful = endpoints.filter(({ organization }) => organization === 'forgetful');
    for (let turn = 0; !isFinishing; turn += 1) {
      const endpoint = forgetful[turn % forgetful.length];
      const events = publisher.acknowledged
        .filter(({ organization }) => organization === 'forgetful')
        .filter(({ number }) => !endpoint.replayed.has(number))
        .slice(-MAX_REPLAYED_AT_ONCE);
      if (events.length > 0) await replay(endpoint, events);
      await sleep(REPLAY_EVERY_MS);
    }
  }
  const running = Promise.all([keepTakingBack(), keepReplaying()]);

  return async function finish() {
    isFinishing = true;
    await running;
    return { incidents, replays, surprises };
  };
}
