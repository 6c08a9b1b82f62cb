// A vendor's backend: it publishes at a steady rate, and repeats a request until it is answered.
import { setTimeout as sleep } from 'node:timers/promises';
import { organizations } from './customers';
import { seededRandom } from './random';
import type { Site } from './site';

const TICK_MS = 100;
const RETRY_MS = 250;
const MAX_OPEN_REQUESTS = 64;

export interface Acknowledged {
  id: string;
  ref: string;
  organization: string;
  type: string;
}

export function startPublisher(site: Site, seed: string, eventsPerSecond: number) {
  const random = seededRandom(`publisher ${seed}`);
  const acknowledged: Acknowledged[] = [];
  /** Any answer but success, 503 or none at all. */
  const surprises: string[] = [];
  const open = new Set<Promise<void>>();
  const busy = organizations.filter(({ temper }) => temper !== 'dead');
  let drafted = 0;
  let turn = 0;
  let wanted = Infinity;

  function draft(organization = busy[Math.floor(random() * busy.length)].id) {
    drafted += 1;
    const ref = `ref-${drafted}`;
    const type = random() < 0.8 ? 'tick' : 'tock';
    return { organization, type, idempotency_key: ref, data: { ref, text: 'ñ😊 '.repeat(20) } };
  }

  async function post(path: string, body: unknown) {
    for (;;) {
      turn += 1;
      const web = site.webs[turn % site.webs.length];
      try {
        const response = await site.request(web, 'POST', path, body);
        const answer = await response.json();
        if (response.ok) return answer;
        if (response.status !== 503) surprises.push(`${response.status} ${answer.code}`);
      } catch {
        // That web process is away. The next try goes to another.
      }
      await sleep(RETRY_MS);
    }
  }

  async function publish(events: ReturnType<typeof draft>[]) {
    const results =
      events.length === 1
        ? [await post('/events', events[0])]
        : (await post('/events/bulk', { events })).results;
    events.forEach(({ organization, type, data }, index) => {
      const { id, error } = results[index];
      if (error) surprises.push(error.code);
      else acknowledged.push({ id, ref: data.ref, organization, type });
    });
  }

  function send(events: ReturnType<typeof draft>[]) {
    const request = publish(events).finally(() => open.delete(request));
    open.add(request);
  }

  async function run() {
    const bulkSize = Math.ceil((eventsPerSecond * TICK_MS) / 1000) - 1;
    while (drafted < wanted) {
      if (open.size < MAX_OPEN_REQUESTS) {
        send([draft()]);
        send(Array.from({ length: bulkSize }, () => draft()));
      }
      await sleep(TICK_MS);
    }
    await Promise.all(open);
  }
  const running = run();

  return {
    acknowledged,
    surprises,
    publishOne: (organization: string) => send([draft(organization)]),
    /** Goes on until there are this many events, and waits for the answers. */
    finish(atLeast: number) {
      wanted = atLeast;
      return running;
    },
  };
}
