// A check that cannot fail proves nothing, so each gets a record of the fault that it is there for.
import { afterEach, describe, expect, it, vi } from 'vitest';
import * as books from './books';
import * as operations from './books-of-operations';
import * as order from './books-of-order';
import type { Evidence } from './drill';
import { toEvent } from './events';
import { emptyNotes, noteAnswer, noteRequest, type DrillEndpoint, type Mode } from './receiving';

const acknowledged = ['a', 'a', 'b'].map((key, index) => {
  return { number: index + 1, organization: 'acme', type: 'tick', key };
});

afterEach(() => void vi.restoreAllMocks());

/** A step is a request and its answer, a millisecond after the last. `1?` has no answer yet. */
function endpointThatSaw(mode: Mode, steps: string): DrillEndpoint {
  const names = { id: 'x', name: 'x', organization: 'acme', secret: 'whsec_x', url: '' };
  const endpoint = { ...names, mode, isOrdered: true, temper: 'steady' as const, ...emptyNotes() };
  for (const [time, step] of steps.split(' ').entries()) {
    vi.spyOn(Date, 'now').mockReturnValue(time);
    const id = step.replace('?', '');
    const events = [...id].map((number) => toEvent(acknowledged[Number(number) - 1]).data);
    const body = Buffer.from(JSON.stringify({ data: events[0], events }));
    noteRequest(endpoint, { id, body, signature: '', beganAt: time });
    if (step === id) noteAnswer(endpoint, id, Math.random);
  }
  return endpoint;
}

const notesOf = (mode: Mode, steps: string) => ({
  endpoints: [endpointThatSaw(mode, steps)],
  acknowledged,
});

it.each([
  [10_000, 0],
  [30_000, 1],
])('excuses a repeat only if the crash, at %i, came before it', (from, offences) => {
  const repeats = [{ id: '1', takenAt: 0, at: 20_000 }];
  const evidence = { endpoints: [{ name: 'x', repeats }], crashes: [{ from, to: from + 5000 }] };
  expect(books.repeatsWithoutCrash(evidence as Evidence)).toHaveLength(offences);
});

describe('the checks of order', () => {
  it.each([
    ['event', '1? 3 1 1 2', 0, 0],
    ['event', '2 1', 1, 0],
    ['event', '1? 2', 0, 1],
    ['event', '1 2 1', 0, 1],
    ['batch', '12? 12 3', 0, 0],
    ['batch', '21 3', 1, 0],
    ['batch', '12? 3', 0, 1],
    ['poll', '2 1 3', 1, 0],
  ] as const)(
    'find in %s mode, in %s, %i out of order and %i overlaps',
    (mode, steps, ...found) => {
      const notes = notesOf(mode, steps);
      expect([order.outOfOrder(notes).length, order.notOneAtATime(notes).length]).toEqual(found);
    },
  );

  it.each([
    ['1? 1 2 3', []],
    ['1 2? 3', ['x: event 2 was skipped']],
    ['1 2 2 3', ['x: 2 came again after its cursor']],
  ])('hold a reader that got %s against what was published', (steps, offences) => {
    expect(order.notFetchedOnce(notesOf('poll', steps))).toEqual(offences);
  });
});

describe('the checks of operations', () => {
  const incident = {
    action: 'erase' as const,
    text: 'x',
    events: [acknowledged[0]],
    answeredAt: 1,
  };

  it('find an attempt that began after the answer, and no earlier one', () => {
    const offencesIn = (steps: string) =>
      operations.sentAfterWithdrawal({ ...notesOf('batch', steps), incidents: [incident] });
    expect(offencesIn('12? 12? 2')).toEqual([]);
    expect(offencesIn('12? 12? 12')).toEqual(['x: event 1']);
  });

  it('find an event that went with a withdrawn one', () => {
    const evidence = {
      endpoints: [endpointThatSaw('batch', '12? 3')],
      acknowledged: [{ ...acknowledged[0], wrongText: 'x' }, ...acknowledged.slice(1)],
      outcomes: new Map([
        [
          'x',
          new Map([
            [1, 'withdrawn'],
            [2, 'withdrawn'],
            [3, 'delivered'],
          ]),
        ],
      ]),
    };
    expect(books.lostOrStuck(evidence as Evidence)).toEqual([
      'x: event 2 was never taken, and is withdrawn',
    ]);
  });

  it('find an erased text in the dump, and a search that finds nothing', () => {
    const incidents = [incident, { ...incident, action: 'withdraw' as const, text: 'y' }];
    const offencesIn = (text: string) =>
      operations.wronglyKeptOrErased({ incidents, dumpedTexts: new Set([text]) });
    expect(offencesIn('y')).toEqual([]);
    expect(offencesIn('x')).toEqual(['x is still there', 'y is gone']);
  });

  it.each([
    ['event', '1 2 1 2', 2, []],
    ['event', '1 1 2', 2, ['x: event 2']],
    ['event', '1 2 1 2', 1, ['x: 1 of 2 were counted']],
    ['batch', '1 12', 2, []],
    ['batch', '12 2', 2, ['x: event 1']],
  ] as const)('hold a replay in %s mode against %s', (mode, steps, count, offences) => {
    const replay = { endpoint: endpointThatSaw(mode, steps), numbers: [1, 2], askedAt: 1, count };
    expect(operations.notReplayed({ replays: [replay] })).toEqual(offences);
  });

  it.each([
    ['replay', 'finished', 2, 0],
    ['recover', 'stopped', 1, 0],
    ['recover', 'running', 2, 1],
    ['erase', 'running', 2, 1],
    ['withdraw', 'finished', 1, 1],
  ])('judge a %s that is %s at %i of 2', (kind, status, done, offences) => {
    const operation = { id: 'x', kind, status, done, total: 2 };
    expect(operations.unfinishedOperations({ operations: [operation] })).toHaveLength(offences);
  });
});
