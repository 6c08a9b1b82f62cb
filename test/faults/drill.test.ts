import { beforeAll, describe, expect, it } from 'vitest';
import { MAX_IN_HAND } from '@/lib/delivery/scheduler/lane';
import * as books from './books';
import * as operations from './books-of-operations';
import * as order from './books-of-order';
import { runDrill, type Evidence } from './drill';
import product from './products/drill.json';

const seed = process.env.POSTBODE_FAULTS_SEED ?? '1';

/** A larger drill publishes faster, and has enough rounds of faults to last as long as it does. */
function fullPlan(size = '100000') {
  const events = Number(size.replace(/[,_ ]/g, ''));
  if (!Number.isInteger(events) || events < 1) {
    throw new Error(`POSTBODE_FAULTS_EVENTS must be a number of events, and not "${size}".`);
  }
  const eventsPerSecond = Math.min(Math.max(500, events / 400), 2500);
  const rounds = Math.ceil(events / eventsPerSecond / 80);
  return { seed, events, eventsPerSecond, rounds, cappedPlan: events < 100_000 ? 'tiny' : 'small' };
}

const plan =
  process.env.POSTBODE_FAULTS === 'full'
    ? fullPlan(process.env.POSTBODE_FAULTS_EVENTS)
    : { seed, events: 4000, eventsPerSecond: 100, rounds: 1, cappedPlan: 'tiny' };

/** Keeps the report of a failure readable. */
function expectNone(offences: string[]) {
  expect(offences.slice(0, 10), `${offences.length} in all`).toEqual([]);
}

describe(`a drill of ${plan.events} events with seed ${seed}`, () => {
  let evidence: Evidence;

  beforeAll(
    async () => {
      evidence = await runDrill(plan);
      console.info({
        acknowledged: evidence.acknowledged.length,
        outcomes: books.countOutcomes(evidence),
        requests: books.countRequests(evidence),
        outbox: evidence.outbox,
        owners: evidence.deeds,
        onCall: { takenBack: evidence.incidents.length, replays: evidence.replays.length },
        repeats: books.repeatsByCrash(evidence).map(({ fault, total, most }) => {
          return `${fault}: ${total}, at most ${most} at an endpoint`;
        }),
        outages: evidence.outages.map(({ fault, seconds }) => `${fault}: ${seconds} s`),
      });
    },
    1_200_000 + 2 * plan.events,
  );

  it('met every kind of mishap and of drop', () => {
    const mishaps = new Set(evidence.endpoints.flatMap((endpoint) => [...endpoint.mishaps]));
    expect(mishaps).toEqual(new Set([null, 'error', 'reset', 'hang']));
    expect(Object.keys(books.countOutcomes(evidence))).toEqual(
      expect.arrayContaining(['delivered', 'summarized', 'over_quota', 'backlog_full', 'failed']),
    );
    expect(evidence.acknowledged.length).toBeGreaterThanOrEqual(plan.events);
  });

  it('delivers or explains every acknowledged event', () => {
    expectNone(books.lostOrStuck(evidence));
    expectNone(books.misquotedByApi(evidence));
  });

  it('delivers all that was paused, after Resume and Recover', () => {
    expect(evidence.deeds.recovered).toBeGreaterThan(0);
    const restless = evidence.endpoints.filter(({ organization }) => organization === 'restless');
    expect(Object.keys(books.countOutcomes(evidence, restless))).toEqual(['delivered']);
  });

  it('sends again all that an owner resends', () => {
    expect(evidence.deeds.resent).toBeGreaterThan(0);
    expectNone(books.notResent(evidence));
  });

  it('begins no attempt with an event once its withdrawal is answered', () => {
    expect(books.countOutcomes(evidence).withdrawn).toBeGreaterThan(0);
    expectNone(operations.sentAfterWithdrawal(evidence));
  });

  it('makes a batch again for the events that are not withdrawn', () => {
    const { seen } = evidence.endpoints.find(({ name }) => name === 'wronged/batch')!;
    const bodies = [...seen.values()];
    const refused = bodies.filter(({ holdsWrong, taken }) => holdsWrong && taken === 0);
    const taken = new Set(bodies.flatMap((body) => (body.taken > 0 ? body.events : [])));
    const wrong = new Set(evidence.incidents.flatMap(({ events }) => events.map((e) => e.number)));
    const others = refused.flatMap(({ events }) => events).filter((number) => !wrong.has(number));
    expect(others.length).toBeGreaterThan(0);
    expect(others.filter((number) => !taken.has(number))).toEqual([]);
  });

  it('leaves an erased text nowhere in the database', () => {
    expect(evidence.incidents.map(({ action }) => action)).toContain('erase');
    expectNone(operations.wronglyKeptOrErased(evidence));
  });

  it('brings all that a replay has selected', () => {
    expect(evidence.replays.length).toBeGreaterThan(0);
    expectNone(operations.notReplayed(evidence));
  });

  it('finishes every operation', () => {
    const kinds = new Set(evidence.operations.map(({ kind }) => kind));
    expect(kinds).toEqual(new Set(['recover', 'replay', 'withdraw', 'erase']));
    expectNone(operations.unfinishedOperations(evidence));
  });

  it('gives an ordered endpoint the events of each key in order, one at a time', () => {
    expectNone(order.outOfOrder(evidence));
    expectNone(order.notOneAtATime(evidence));
  });

  it('hands a reader each event until it is acknowledged, and then no more', () => {
    expectNone(order.notFetchedOnce(evidence));
  });

  it('follows a change of URL', () => {
    const followed = evidence.moves.filter(
      ({ endpoint, version }) => version + 1 in endpoint.lastAtVersion,
    );
    expect(followed.length).toBeGreaterThan(0);
    expectNone(books.sentToOldUrls(evidence));
  });

  it('stores each publish and each committed row once, and refuses none but with 503', () => {
    expect(Math.min(evidence.outbox.late, evidence.outbox.rolledBack)).toBeGreaterThan(0);
    expectNone(books.notStoredOnce(evidence));
    expectNone(evidence.surprises);
  });

  it('repeats a delivery with the same id and bytes, signed', () => {
    expectNone(books.alteredOrUnsigned(evidence));
  });

  it('puts no event in two batches', () => {
    expectNone(books.sentUnderTwoIds(evidence));
  });

  it('repeats nothing in a clean deploy, in which every process exits with 0', () => {
    expectNone(books.repeatsBefore(evidence, evidence.deployedAt));
    expect(evidence.deployExitCodes).toEqual([0, 0, 0, 0, 0]);
  });

  it(`repeats only after a crash or a freeze, and then at most ${MAX_IN_HAND} at an endpoint`, () => {
    expectNone(books.repeatsWithoutCrash(evidence));
    expect(books.repeatsByCrash(evidence).filter(({ most }) => most > MAX_IN_HAND)).toEqual([]);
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

  it('sends again within 30 s of a kill, a freeze or a silent failover', () => {
    expect(evidence.outages).toHaveLength(3 * plan.rounds);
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
