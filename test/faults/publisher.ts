// A vendor's backend: it publishes at a steady rate, and repeats a request until it is answered.
import { setTimeout as sleep } from 'node:timers/promises';
import { organizations, toEvent, type Draft } from './customers';
import type { Outbox } from './outbox';
import { seededRandom } from './random';
import type { Site } from './site';

const TICK_MS = 100;
const MAX_OPEN_REQUESTS = 64;
const MAX_BULK = 1000;
const OUTBOX_SHARE = 0.1;

/** One that went through the outbox has no id that the vendor knows. */
type Acknowledged = Draft & { id?: string };

export function startPublisher(site: Site, outbox: Outbox, seed: string, eventsPerSecond: number) {
  const random = seededRandom(`publisher ${seed}`);
  const acknowledged: Acknowledged[] = [];
  /** Any answer but success, 503 or none at all. */
  const surprises: string[] = [];
  const open = new Set<Promise<void>>();
  const busy = organizations.filter(({ temper }) => temper !== 'dead');
  let drafted = 0;
  let wanted = Infinity;

  function draft(organization = busy[Math.floor(random() * busy.length)].id): Draft {
    drafted += 1;
    return { number: drafted, organization, type: random() < 0.8 ? 'tick' : 'tock' };
  }

  const draftMany = (length: number) => Array.from({ length }, () => draft());

  async function publish(drafts: Draft[]) {
    const events = drafts.map(toEvent);
    const { ok, status, answer } =
      events.length === 1
        ? await site.insist('POST', '/events', events[0])
        : await site.insist('POST', '/events/bulk', { events });
    if (!ok) return void surprises.push(`${status} ${answer.code}`);

    for (const [index, { id, error }] of (answer.results ?? [answer]).entries()) {
      const { number, organization, type } = drafts[index];
      if (error) surprises.push(error.code);
      else acknowledged.push({ id, number, organization, type });
    }
  }

  function send(drafts: Draft[], way = publish) {
    const request = way(drafts).finally(() => open.delete(request));
    open.add(request);
  }

  /** Each tick has one single event, a transaction on the outbox, and the rest in a bulk. */
  async function run() {
    while (acknowledged.length + outbox.counts.committed < wanted) {
      const before = performance.now();
      await sleep(TICK_MS);
      if (open.size >= MAX_OPEN_REQUESTS) continue;
      const owed = Math.round((eventsPerSecond * (performance.now() - before)) / 1000);
      send([draft()]);
      const relayed = Math.ceil(owed * OUTBOX_SHARE);
      send(draftMany(relayed), outbox.write);
      send(draftMany(Math.min(owed - relayed - 1, MAX_BULK)));
    }
    await Promise.all(open);
    for (const committed of await outbox.drain()) acknowledged.push(committed);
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
