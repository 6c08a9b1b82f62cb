// A vendor's backend: it publishes at a steady rate, and repeats a request until it is answered.
import { setTimeout as sleep } from 'node:timers/promises';
import { organizations } from './customers';
import { toEvent, type Draft } from './events';
import type { Outbox } from './outbox';
import { seededRandom } from './random';
import type { Site } from './site';

const TICK_MS = 100;
const MAX_OPEN_REQUESTS = 64;
const MAX_BULK = 1000;
const OUTBOX_SHARE = 0.1;
/** Those of an organization with ordering keys. Each has keys of its own, and waits for its answers. */
const WRITERS = ['a', 'b'];
const WRITER_TICK_MS = 1000;
const WRITER_SHARE = 0.03;
/** Each erasure searches all that its organization has ever been sent. */
const MAX_EVENTS_PER_WRITER = 15;

/** One that went through the outbox has no id that the vendor knows. */
export type Acknowledged = Draft & { id?: string };

export type Publisher = ReturnType<typeof startPublisher>;

export function startPublisher(site: Site, outbox: Outbox, seed: string, eventsPerSecond: number) {
  const random = seededRandom(`publisher ${seed}`);
  const acknowledged: Acknowledged[] = [];
  /** Any answer but success, 503 or none at all. */
  const surprises: string[] = [];
  const open = new Set<Promise<unknown>>();
  const busy = organizations.filter(({ temper, isKeyed }) => temper !== 'dead' && !isKeyed);
  const eventsPerWriter = Math.min(
    Math.ceil(eventsPerSecond * WRITER_SHARE),
    MAX_EVENTS_PER_WRITER,
  );
  let drafted = 0;
  let wanted = Infinity;

  function draft(organization = busy[Math.floor(random() * busy.length)].id): Draft {
    drafted += 1;
    return { number: drafted, organization, type: random() < 0.8 ? 'tick' : 'tock' };
  }

  const draftMany = (length: number) => Array.from({ length }, () => draft());

  function draftKeyed(organization: string, writer: string, length: number): Draft[] {
    return Array.from({ length }, () => {
      const key = `${writer}-${Math.floor(random() * eventsPerWriter)}`;
      return { ...draft(organization), key };
    });
  }

  /** Returns those that were accepted. */
  async function publish(drafts: Draft[]) {
    const events = drafts.map(toEvent);
    const { ok, status, answer } =
      events.length === 1
        ? await site.insist('POST', '/events', events[0])
        : await site.insist('POST', '/events/bulk', { events });
    if (!ok) {
      surprises.push(`${status} ${answer.code}`);
      return [];
    }

    const accepted: Acknowledged[] = [];
    for (const [index, { id, error }] of (answer.results ?? [answer]).entries()) {
      if (error) surprises.push(error.code);
      else accepted.push({ id, ...drafts[index] });
    }
    acknowledged.push(...accepted);
    return accepted;
  }

  function send(drafts: Draft[], way: (drafts: Draft[]) => Promise<unknown> = publish) {
    const request = way(drafts).finally(() => open.delete(request));
    open.add(request);
  }

  const wantsMore = () => acknowledged.length + outbox.counts.committed < wanted;

  async function write(organization: string, writer: string) {
    while (wantsMore()) {
      await publish(draftKeyed(organization, writer, eventsPerWriter));
      await sleep(2 * WRITER_TICK_MS * random());
    }
  }

  /** Each tick has one single event, a transaction on the outbox, and the rest in a bulk. */
  async function run() {
    while (wantsMore()) {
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
  const running = Promise.all([
    run(),
    ...organizations
      .filter(({ isKeyed }) => isKeyed)
      .flatMap(({ id }) => WRITERS.map((writer) => write(id, writer))),
  ]);

  return {
    acknowledged,
    surprises,
    publishOne: (organization: string) => send([draft(organization)]),
    /** They have a writer's keys, so they hold up good events, and share a batch with some. */
    async publishWrong(organization: string, wrongText: string, count: number) {
      const wrong = draftKeyed(organization, WRITERS[0], count).map((one) => ({
        ...one,
        wrongText,
      }));
      const good = { ...draft(organization), key: 'beside-wrong' };
      const accepted = await publish([...wrong, good]);
      return accepted.filter((event) => event.wrongText !== undefined);
    },
    /** Goes on until there are this many events, and waits for the answers. */
    finish(atLeast: number) {
      wanted = atLeast;
      return running;
    },
  };
}
