import { beforeAll, describe, expect, it } from 'vitest';
import * as books from './books';
import { runDrill, type Evidence } from './drill';
import product from './products/drill.json';

const seed = process.env.POSTBODE_FAULTS_SEED ?? '1';
const plan =
  process.env.POSTBODE_FAULTS === 'full'
    ? { seed, events: 100_000, eventsPerSecond: 500, rounds: 3, cappedPlan: 'small' }
    : { seed, events: 4000, eventsPerSecond: 100, rounds: 1, cappedPlan: 'tiny' };

/** Keeps the report of a failure readable. */
function expectNone(offences: string[]) {
  expect(offences.slice(0, 10), `${offences.length} in all`).toEqual([]);
}

describe(`a drill of ${plan.events} events with seed ${seed}`, () => {
  let evidence: Evidence;

  beforeAll(async () => {
    evidence = await runDrill(plan);
    console.info({
      acknowledged: evidence.acknowledged.length,
      outcomes: books.countOutcomes(evidence),
      requests: evidence.endpoints.flatMap(({ sightings }) => sightings).length,
      repeats: books.repeats(evidence).length,
      outages: evidence.outages.map(({ fault, seconds }) => `${fault}: ${seconds} s`),
    });
  }, 1_200_000);

  it('met every kind of mishap and of drop', () => {
    const sightings = evidence.endpoints.flatMap((endpoint) => endpoint.sightings);
    const mishaps = new Set(sightings.map(({ mishap }) => mishap));
    expect(mishaps).toEqual(new Set([null, 'error', 'reset', 'hang']));
    expect(Object.keys(books.countOutcomes(evidence))).toEqual(
      expect.arrayContaining(['delivered', 'summarized', 'over_quota', 'backlog_full', 'failed']),
    );
    expect(evidence.acknowledged.length).toBeGreaterThanOrEqual(plan.events);
  });

  it('delivers or explains every acknowledged event', () => {
    expectNone(books.lostOrStuck(evidence));
  });

  it('stores a repeated publish once, and refuses none but with 503', () => {
    expectNone(books.storedTwice(evidence));
    expectNone(evidence.surprises);
  });

  it('repeats a delivery with the same id and bytes, signed', () => {
    expectNone(books.alteredOrUnsigned(evidence));
  });

  it('puts no event in two batches', () => {
    expectNone(books.sentUnderTwoIds(evidence));
  });

  it('repeats nothing in a clean deploy, in which every process exits with 0', () => {
    expectNone(books.repeats(evidence, evidence.deployedAt));
    expect(evidence.deployExitCodes).toEqual([0, 0, 0, 0, 0]);
  });

  it('reports each dropped event once', () => {
    expectNone(books.misreportedDrops(evidence));
  });

  it("sends exactly up to a plan's limit", () => {
    expectNone(books.quotaOffences(evidence, product.plans[plan.cappedPlan]));
  });

  it('sends each summary window once, and the counts add up', () => {
    expectNone(books.summaryOffences(evidence));
  });

  it("serves a killed or frozen worker's endpoints again within 30 s", () => {
    expect(evidence.outages).toHaveLength(2 * plan.rounds);
    expect(evidence.outages.filter(({ seconds }) => seconds > 30)).toEqual([]);
  });

  it('uses up no attempt for a fault of its own', () => {
    expectNone(books.wronglyUsedAttempts(evidence));
  });

  it('pauses only the endpoint that is dead, and tells its owner once mail works again', () => {
    const paused = evidence.endpoints.filter(
      ({ id }) => evidence.states.get(id).status === 'paused',
    );
    expect(paused.map(({ name }) => name)).toEqual(['dead/event']);
    expect(evidence.pauseMails.map(({ subject }) => subject)).toContainEqual(
      expect.stringMatching(/paused/i),
    );
  });

  it('loses no process that was not killed, and logs no secret', () => {
    expectNone(evidence.deadProcesses);
    expect(evidence.logs).toContain('The worker is ready');
    for (const { secret, name } of evidence.endpoints) {
      expect(evidence.logs.includes(secret) || evidence.logs.includes(name)).toBe(false);
    }
  });
});
