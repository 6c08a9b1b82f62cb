// Holds what Postbode says against what the receivers saw. Each check lists its offences.
import { groupBy } from '@/lib/values/group-by';
import type { DrillEndpoint } from './customers';
import type { Evidence } from './drill';

const DROPS = ['over_quota', 'backlog_full'];

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** The ids of the bodies that were answered with 200. */
function takenIds({ sightings }: DrillEndpoint) {
  return new Set(sightings.filter(({ mishap }) => mishap === null).map(({ id }) => id));
}

function takenBodies(endpoint: DrillEndpoint) {
  return [...takenIds(endpoint)].map((id) => endpoint.bodies.get(id)!);
}

function refsIn(endpoint: DrillEndpoint, body): string[] {
  if (endpoint.mode === 'summary') return [];
  return endpoint.mode === 'event' ? [body.data.ref] : body.events.map((item) => item.ref);
}

function takenRefs(endpoint: DrillEndpoint) {
  return new Set(takenBodies(endpoint).flatMap((body) => refsIn(endpoint, body)));
}

/** What Postbode says of each acknowledged event of the endpoint's organization. */
function accountsOf({ acknowledged, events }: Evidence, endpoint: DrillEndpoint) {
  const eventsById = new Map(events.map((event) => [event.id, event]));
  return acknowledged
    .filter(({ organization }) => organization === endpoint.organization)
    .map(({ id, ref }) => {
      const outcomes = eventsById.get(id)?.outcomes ?? [];
      return { ref, outcome: outcomes.find((item) => item.endpoint_id === endpoint.id)?.outcome };
    });
}

/** The reasons for not sending that can be true of this endpoint. */
function excusesOf({ mode, temper, organization }: DrillEndpoint) {
  if (mode === 'summary') return ['summarized'];
  if (temper === 'dead') return ['failed', 'cancelled', 'paused'];
  return [
    ...(organization === 'capped' ? ['over_quota'] : []),
    ...(mode === 'batch' && temper === 'flaky' ? ['backlog_full'] : []),
  ];
}

function inMode(evidence: Evidence, mode: DrillEndpoint['mode']) {
  return evidence.endpoints.filter((endpoint) => endpoint.mode === mode);
}

export function countOutcomes({ events }: Evidence): Record<string, number> {
  const outcomes = events.flatMap((event) => event.outcomes);
  const groups = groupBy(outcomes, ({ outcome }) => outcome);
  return Object.fromEntries([...groups].map(([outcome, items]) => [outcome, items.length]));
}

export function lostOrStuck(evidence: Evidence) {
  return evidence.endpoints.flatMap((endpoint) => {
    const taken = takenRefs(endpoint);
    const excuses = excusesOf(endpoint);
    return accountsOf(evidence, endpoint)
      .filter(({ ref, outcome }) =>
        taken.has(ref) ? outcome !== 'delivered' : !excuses.includes(outcome),
      )
      .map(({ ref, outcome }) => {
        const seen = taken.has(ref) ? 'taken' : 'never taken';
        return `${endpoint.name}: ${ref} was ${seen}, and is ${outcome ?? 'unknown'}`;
      });
  });
}

export function storedTwice({ events }: Evidence) {
  const byRef = groupBy(events, (event) => event.data.ref);
  return [...byRef].filter(([, same]) => same.length > 1).map(([ref]) => ref);
}

export function alteredOrUnsigned({ endpoints }: Evidence) {
  return endpoints.flatMap(({ name, sightings }) =>
    [...groupBy(sightings, ({ id }) => id)]
      .filter(([, same]) => same.some((one) => !one.isSigned || one.digest !== same[0].digest))
      .map(([id]) => `${name}: ${id}`),
  );
}

export function sentUnderTwoIds({ endpoints }: Evidence) {
  return endpoints.flatMap((endpoint) => {
    const refs = [...endpoint.bodies.values()].flatMap((body) => refsIn(endpoint, body));
    return [...groupBy(refs, (ref) => ref)]
      .filter(([, same]) => same.length > 1)
      .map(([ref]) => `${endpoint.name}: ${ref}`);
  });
}

/** Requests for a body that had been answered with 200, before `until`. */
export function repeats({ endpoints }: Evidence, until = Infinity) {
  return endpoints.flatMap(({ name, sightings }) => {
    const taken = new Set<string>();
    const repeated: string[] = [];
    for (const { id, at, mishap } of sightings) {
      if (taken.has(id)) repeated.push(`${name}: ${id}`);
      if (mishap === null && at < until) taken.add(id);
    }
    return repeated;
  });
}

export function misreportedDrops(evidence: Evidence) {
  return inMode(evidence, 'batch').flatMap((endpoint) => {
    const accounts = accountsOf(evidence, endpoint);
    const dropped = accounts.filter(({ outcome }) => DROPS.includes(outcome)).length;
    const reported = sum(takenBodies(endpoint).map((body) => body.dropped));
    const unreported = evidence.states.get(endpoint.id).unreported_dropped;
    if (reported + unreported === dropped) return [];
    return `${endpoint.name}: ${dropped} dropped, ${reported} reported, ${unreported} to be`;
  });
}

/** An hour must stay within the limit, and drop nothing before it has reached it. */
export function quotaOffences(evidence: Evidence, limit: number) {
  const endpoints = evidence.endpoints.filter(({ organization }) => organization === 'capped');
  const taken = new Set(endpoints.flatMap((endpoint) => [...takenRefs(endpoint)]));
  const events = evidence.events.filter(({ organization }) => organization === 'capped');

  return [...groupBy(events, (event) => event.received_at.slice(0, 13))].flatMap(([hour, own]) => {
    const sent = own.filter((event) => taken.has(event.data.ref)).length;
    return sent === Math.min(limit, own.length) ? [] : `${hour}: ${sent} of ${own.length} sent`;
  });
}

export function summaryOffences(evidence: Evidence) {
  return inMode(evidence, 'summary').flatMap((endpoint) => {
    const windows = takenBodies(endpoint).sort((a, b) => Date.parse(a.from) - Date.parse(b.from));
    const seams = windows
      .filter((window, index) => index > 0 && window.from !== windows[index - 1].to)
      .map(({ from }) => `${endpoint.name}: a gap or an overlap at ${from}`);

    const own = evidence.acknowledged.filter((one) => one.organization === endpoint.organization);
    const miscounts = [...groupBy(own, ({ type }) => type)].flatMap(([type, events]) => {
      const counted = sum(windows.map((window) => window[type]));
      if (counted === events.length) return [];
      return `${endpoint.name}: ${counted} of ${events.length} ${type} counted`;
    });
    return [...seams, ...miscounts];
  });
}

/** Failed attempts in the history beyond those that the receiver itself spoiled. */
export function wronglyUsedAttempts({ endpoints, failedAttempts }: Evidence) {
  return endpoints.flatMap(({ id: endpointId, name, sightings }) => {
    const spoiled = sightings.filter(({ mishap }) => mishap !== null);
    const spoiledById = groupBy(spoiled, ({ id }) => id);
    return failedAttempts
      .filter((row) => row.endpointId === endpointId)
      .filter(({ id, count }) => count > (spoiledById.get(id)?.length ?? 0))
      .map(({ id, causes }) => `${name}: ${id} has ${causes}`);
  });
}
