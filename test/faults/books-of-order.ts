// The checks of ordered and polling endpoints. Each lists its offences. What holds a wrong event is
// left out of the order, as it may be withdrawn before it is ever taken.
import type { Evidence } from './drill';
import { isReplayed, type DrillEndpoint, type Seen } from './receiving';

type Notes = Pick<Evidence, 'endpoints' | 'acknowledged'>;

function orderedEndpoints({ endpoints }: Notes) {
  return endpoints.filter(({ isOrdered }) => isOrdered);
}

function keysOf({ acknowledged }: Notes) {
  return new Map(acknowledged.flatMap(({ number, key }) => (key ? [[number, key]] : [])));
}

/** The events of one key were published in the order of their numbers. */
export function outOfOrder(notes: Notes) {
  const keys = keysOf(notes);
  return orderedEndpoints(notes).flatMap(({ name, seen }) => {
    const highest = new Map<string | undefined, number>();
    const numbers = [...seen.values()].flatMap((body) => (body.holdsWrong ? [] : body.events));
    return numbers.flatMap((number) => {
      const before = highest.get(keys.get(number)) ?? 0;
      highest.set(keys.get(number), Math.max(before, number));
      return before < number ? [] : `${name}: event ${number} came after ${before}`;
    });
  });
}

function overlapsAt(endpoint: DrillEndpoint, groupOf: (body: Seen) => string | undefined) {
  const lastOfGroup = new Map<string | undefined, Seen>();
  return [...endpoint.seen].flatMap(([id, body], seenBefore) => {
    if (body.holdsWrong) return [];
    const last = lastOfGroup.get(groupOf(body));
    lastOfGroup.set(groupOf(body), body);
    if (last === undefined) return [];

    if (last.takenAfter > seenBefore) return `${id} came before the last was taken`;
    // An attempt that a frozen worker had begun may arrive later, but none may begin later.
    const wentBack = last.beganAt > body.firstAt && !isReplayed(endpoint, last);
    return wentBack ? `the one before ${id} was sent again after it` : [];
  });
}

/** Batches go one at a time whatever their keys. */
export function notOneAtATime(notes: Notes) {
  const keys = keysOf(notes);
  return orderedEndpoints(notes).flatMap((endpoint) => {
    const groupOf = ({ events }: Seen) => (endpoint.mode === 'batch' ? '' : keys.get(events[0]));
    return overlapsAt(endpoint, groupOf).map((offence) => `${endpoint.name}: ${offence}`);
  });
}

/** A reader never loses its cursor, so no crash excuses a repeat. */
export function notFetchedOnce({ endpoints, acknowledged }: Notes) {
  return endpoints
    .filter(({ mode }) => mode === 'poll')
    .flatMap(({ name, organization, seen, repeats }) => {
      const taken = new Set([...seen.values()].flatMap((body) => (body.taken ? body.events : [])));
      const skipped = acknowledged
        .filter((event) => event.organization === organization && event.wrongText === undefined)
        .filter(({ number }) => !taken.has(number));
      return [
        ...skipped.map(({ number }) => `${name}: event ${number} was skipped`),
        ...repeats.map(({ id }) => `${name}: ${id} came again after its cursor`),
      ];
    });
}
