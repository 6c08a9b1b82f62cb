// Whatever befalls an endpoint, in whatever order, the receiver's view and ours must add up.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pauseEndpoint, resumeEndpoint, retryEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { readEvents } from '@/lib/history/events/read-events';
import { publishEvents } from '@/lib/publishing/publish-events';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { START } from '../support/world';
import { HOUR, pipelineWorld, tally } from './fixture';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';

// Limits so low that a short story meets them all.
const korzen = {
  plans: new Map([['small', 15]]),
  backlogLimit: 4,
  retryDelaysSeconds: [30, 60],
  pauseAfterSeconds: 200,
};
const world = pipelineWorld({ products: { korzen } });

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const isDrop = (outcome) => outcome === 'over_quota' || outcome === 'backlog_full';

const step = (weight: number, name: string, ...values) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...values),
});
const steps = fc.array(
  fc.oneof(
    step(9, 'publish', fc.integer({ min: 1, max: 12 }), fc.constantFrom(0, 0, -10, -4000, 280)),
    step(7, 'work', fc.constantFrom(0, 1, 1, 30, 60, 312, 1000)),
    step(2, 'wait', fc.constantFrom(0.4, 299, 900)),
    step(3, 'answer', fc.constantFrom(500, 500, 200)),
    step(3, 'outage', fc.constantFrom([1], [1], [1, 30, 60], [1, 30, 300])),
    step(1, 'pause'),
    step(2, 'resume'),
    step(1, 'retry'),
    step(2, 'recover', fc.constantFrom('owner', 'key')),
    step(2, 'change', fc.constantFrom(0, 0, 5, 15, 60)),
  ),
  { minLength: 12, maxLength: 24 },
);

/** Plays a story, and notes what was published and what the receiver accepted. */
async function begin(mode: string) {
  await world.reset();
  const { organization, endpoint, receiver } = await world.setUp('korzen', { mode });
  const actors = { owner: await world.person(organization.ownerEmail), key: world.key('korzen') };
  const story = { endpoint, eventIds: [], firstOutcomes: [], accepted: [] };

  let status = 200;
  receiver.respond = ({ body }) => {
    if (status === 200) story.accepted.push(JSON.parse(body.toString()));
    return status;
  };

  const actions = {
    async publish(count: number, secondsAhead: number) {
      const at = new Date(world.clock.now().getTime() + secondsAhead * 1000);
      const events = Array.from({ length: count }, (_, index) => {
        const data = { request_id: String(story.eventIds.length + index), class: 'bot' };
        return { organization: organization.externalId, type: 'bot', data, at };
      });
      const results = await publishEvents(world.ctx, actors.key, JSON.stringify({ events }));
      const ids = results.map(({ id }) => id);
      story.eventIds.push(...ids);
      story.firstOutcomes.push(...(await world.outcomesAt(endpoint, ids)));
    },
    work: world.work,
    wait: (seconds: number) => world.clock.advance(seconds),
    answer: (next: number) => (status = next),
    async outage(delays: number[]) {
      status = 500;
      await world.workThrough(delays);
    },
    pause: () => world.call(pauseEndpoint, endpoint.id),
    resume: () => world.call(resumeEndpoint, endpoint.id),
    retry: () => world.call(retryEndpoint, endpoint.id),
    async recover(asker: string) {
      if ((await world.statusOf(endpoint)) === 'paused') return;
      await recoverEndpoint(world.ctx, actors[asker], endpoint.id, { from: START.toISOString() });
    },
    change: (minutes: number) =>
      world.call(
        updateEndpoint,
        endpoint.id,
        minutes === 0 ? { mode: 'batch' } : { mode: 'summary', summary_minutes: minutes },
      ),
  };

  async function play(someSteps) {
    for (const [name, ...values] of someSteps) await actions[name](...values);
  }
  return { story, play };
}

async function checkBatches({ endpoint, eventIds, firstOutcomes, accepted }) {
  const outcomes = await world.outcomesAt(endpoint, eventIds);
  expect(outcomes).not.toContain(undefined);

  // Exactly the events that we call delivered have arrived, each once.
  const arrived = accepted.flatMap(({ decisions = [] }) => decisions.map((d) => +d.request_id));
  const delivered = outcomes.flatMap((outcome, index) => (outcome === 'delivered' ? index : []));
  expect(arrived.sort((first, second) => first - second)).toEqual(delivered);

  const rows = await world.ctx.db.delivery.findMany({ where: { kind: 'batch' } });
  const details = await Promise.all(rows.map(({ id }) => world.call(getDelivery, id)));
  const batches = details.map(({ body }) => JSON.parse(body));
  const standing = batches.filter((_, index) => !details[index].isReplaced);
  const batched = standing.flatMap(({ decisions }) => decisions.map((d) => d.request_id));
  expect(new Set(batched).size).toBe(batched.length);
  for (const { decisions } of batches) expect(decisions).not.toEqual([]);

  const backlog = await world.ctx.db.backlog.findUnique({ where: { endpointId: endpoint.id } });
  const reported = sum(batches.map(({ dropped }) => dropped));
  expect(reported + (backlog?.dropped ?? 0)).toBe(firstOutcomes.filter(isDrop).length);
  return outcomes;
}

/** Once all windows are closed and sent. */
async function checkSummaries({ eventIds, accepted }) {
  const summaries = accepted
    .filter(({ type }) => type === 'summary')
    .sort((first, second) => first.from.localeCompare(second.from));
  for (const [index, { from, to }] of summaries.entries()) {
    expect(from < to, `${from} to ${to}`).toBe(true);
    expect(to <= (summaries[index + 1]?.from ?? to), `an overlap at ${to}`).toBe(true);
  }

  const events = await readEvents(world.ctx.db, eventIds);
  const summaryIds = events.flatMap(({ outcomes: [{ outcome, deliveryId }] }) =>
    outcome === 'summarized' ? deliveryId : [],
  );
  const counted = summaries.filter(({ bot }) => bot > 0).map(({ id, bot }) => [id, bot]);
  expect(Object.fromEntries(counted)).toEqual(tally(summaryIds));
}

const mendEverything = [
  ['answer', 200],
  ['resume'],
  ['work', HOUR],
  ['recover', 'key'],
  ['work', 0],
  ['change', 0],
  ['work', 1],
];

describe('the books', () => {
  it.each([
    { mode: 'batch', seed: 20270301, meets: ['failed', 'backlog_full', 'over_quota', 'waiting'] },
    { mode: 'summary', seed: 20270302, meets: ['summarized', 'paused', 'waiting'] },
  ])(
    'of an endpoint that starts in $mode mode add up',
    async ({ mode, seed, meets }) => {
      const met = new Set();
      const property = fc.asyncProperty(steps, async (someSteps) => {
        const { story, play } = await begin(mode);
        await play(someSteps);
        const outcomes = await checkBatches(story);
        for (const outcome of [...story.firstOutcomes, ...outcomes]) met.add(outcome);

        await play(mendEverything);
        const { delivered = 0 } = tally(await checkBatches(story));
        await checkSummaries(story);
        const summarized = sum(story.accepted.map(({ bot = 0 }) => bot));
        expect(delivered + summarized).toBe(story.eventIds.length);
      });

      await fc.assert(property, {
        seed,
        numRuns: 15,
        endOnFailure: true,
      });
      // Otherwise the stories would prove little.
      expect([...met]).toEqual(expect.arrayContaining(meets));
    },
    300_000,
  );
});
