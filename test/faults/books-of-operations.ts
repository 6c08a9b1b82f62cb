// The checks of Withdraw, Erase and Replay. Each lists its offences.
import { groupBy } from '@/lib/values/group-by';
import type { Evidence } from './drill';

export function sentAfterWithdrawal({
  endpoints,
  incidents,
}: Pick<Evidence, 'endpoints' | 'incidents'>) {
  const answerTimes = new Map(
    incidents.flatMap(({ events, answeredAt }) => events.map(({ number }) => [number, answeredAt])),
  );
  return endpoints.flatMap(({ name, seen }) =>
    [...seen.values()].flatMap(({ events, beganAt }) =>
      events
        .filter((number) => beganAt > (answerTimes.get(number) ?? Infinity))
        .map((number) => `${name}: event ${number}`),
    ),
  );
}

/** A text that was only withdrawn must still be there, which shows that the search finds texts. */
export function wronglyKeptOrErased({
  incidents,
  dumpedTexts,
}: Pick<Evidence, 'incidents' | 'dumpedTexts'>) {
  return incidents
    .filter(({ action, text }) => dumpedTexts.has(text) === (action === 'erase'))
    .map(({ action, text }) => `${text} is ${action === 'erase' ? 'still there' : 'gone'}`);
}

/**
 * An event comes once by itself and once by its replay. Only if it still waits for a batch does the
 * replay take the place of that.
 */
export function notReplayed({ replays }: Pick<Evidence, 'replays'>) {
  return replays.flatMap(({ endpoint, numbers, askedAt, count }) => {
    const sightings = [...endpoint.seen.values()].flatMap(({ events, taken, takenAt }) =>
      events.map((number) => ({ number, taken, takenAt })),
    );
    const byNumber = groupBy(sightings, ({ number }) => number);
    const times = endpoint.mode === 'batch' ? 1 : 2;
    const missing = numbers.filter(
      (number) =>
        !byNumber.get(number)?.some(({ taken, takenAt }) => taken >= times && takenAt >= askedAt),
    );
    return [
      ...(count === numbers.length ? [] : [`${count} of ${numbers.length} were counted`]),
      ...missing.map((number) => `event ${number}`),
    ].map((offence) => `${endpoint.name}: ${offence}`);
  });
}

/** A recovery is stopped by the next pause, and counts what it finds as it goes. */
export function unfinishedOperations({ operations }: Pick<Evidence, 'operations'>) {
  return operations
    .filter(({ kind, status, done, total }) =>
      kind === 'recover' ? status === 'running' : status !== 'finished' || done !== total,
    )
    .map(({ kind, id, status, done, total }) => `${kind} ${id} is ${status} at ${done}/${total}`);
}
