// Holds what Postbode says against what the receivers saw. Each check lists its offences.
import { groupBy } from '@/lib/values/group-by';
import type { Evidence } from './drill';
import { isReplayed, type DrillEndpoint } from './receiving';

const DROPS = ['over_quota', 'backlog_full'];
/** How long a result may wait to be recorded, and a request may be on its way, on a busy machine. */
const LAG_MS = 3000;

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function takenBodies({ seen }: DrillEndpoint) {
  return [...seen.values()].filter(({ taken }) => taken > 0);
}

function takenEvents(endpoint: DrillEndpoint) {
  return new Set(takenBodies(endpoint).flatMap(({ events }) => events));
}

function acknowledgedFor({ acknowledged }: Evidence, endpoint: DrillEndpoint) {
  return acknowledged.filter(({ organization }) => organization === endpoint.organization);
}

/** The reasons for not sending that can be true of this endpoint. */
function excusesOf({ mode, temper, organization }: DrillEndpoint) {
  if (mode === 'summary') return ['summarized'];
  if (temper === 'dead') return ['failed', 'cancelled', 'paused'];
  return [
    ...(organization === 'capped' ? ['over_quota'] : []),
    ...(mode === 'batch' && temper !== 'steady' ? ['backlog_full'] : []),
  ];
}

function inMode(evidence: Evidence, mode: DrillEndpoint['mode']) {
  return evidence.endpoints.filter((endpoint) => endpoint.mode === mode);
}

export function countRequests({ endpoints }: Evidence) {
  return sum(endpoints.map(({ requests }) => requests));
}

export function countOutcomes(evidence: Evidence, endpoints = evidence.endpoints) {
  const counts: Record<string, number> = {};
  for (const { id } of endpoints) {
    for (const outcome of evidence.outcomes.get(id)!.values()) {
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
  }
  return counts;
}

export function lostOrStuck(evidence: Evidence) {
  return evidence.endpoints.flatMap((endpoint) => {
    const taken = takenEvents(endpoint);
    const excuses = excusesOf(endpoint);
    return acknowledgedFor(evidence, endpoint).flatMap(({ number, wrongText }) => {
      const outcome = evidence.outcomes.get(endpoint.id)!.get(number) ?? 'unknown';
      // A crash can lose the answer to a withdrawn event, which no repeat then makes up for.
      if (wrongText !== undefined && outcome === 'withdrawn') return [];
      if (taken.has(number) ? outcome === 'delivered' : excuses.includes(outcome)) return [];
      const seen = taken.has(number) ? 'taken' : 'never taken';
      return `${endpoint.name}: event ${number} was ${seen}, and is ${outcome}`;
    });
  });
}

export function misquotedByApi({ listedEvents, outcomes, endpoints }: Evidence) {
  return listedEvents.flatMap((event) =>
    endpoints
      .filter(({ organization }) => organization === event.organization)
      .filter(({ id }) => {
        const listed = event.outcomes.find((outcome) => outcome.endpoint_id === id)?.outcome;
        return listed !== outcomes.get(id)!.get(event.number);
      })
      .map(({ name }) => `${name}: ${event.id}`),
  );
}

/** Events that are stored twice, not under the id of their answer, or though they were rolled back. */
export function notStoredOnce({ storedEvents, acknowledged }: Evidence) {
  const idsByNumber = new Map<number, string>();
  const offences: string[] = [];
  for (const { ids, numbers } of storedEvents) {
    for (const [index, number] of numbers.entries()) {
      if (idsByNumber.has(number)) offences.push(`${ids[index]} is a copy`);
      idsByNumber.set(number, ids[index]);
    }
  }
  for (const { id, number } of acknowledged) {
    const storedId = idsByNumber.get(number);
    const isStored = storedId !== undefined && storedId === (id ?? storedId);
    if (!isStored) offences.push(`event ${number} is missing`);
    idsByNumber.delete(number);
  }
  return [...offences, ...[...idsByNumber.values()].map((id) => `${id} was never acknowledged`)];
}

export function alteredOrUnsigned({ endpoints }: Evidence) {
  return endpoints.flatMap(({ name, alteredOrUnsigned: ids }) => ids.map((id) => `${name}: ${id}`));
}

/** A batch with a wrong event is made again, and a replay makes batches of its own. */
export function sentUnderTwoIds({ endpoints }: Evidence) {
  return endpoints.flatMap((endpoint) => {
    const { name, seen } = endpoint;
    const numbers = [...seen.values()]
      .filter((body) => !body.holdsWrong && !isReplayed(endpoint, body))
      .flatMap(({ events }) => events)
      .sort((a, b) => a - b);
    return numbers
      .filter((number, index) => number === numbers[index - 1])
      .map((number) => `${name}: event ${number}`);
  });
}

function allRepeats({ endpoints }: Evidence) {
  return endpoints.flatMap(({ name, repeats }) => repeats.map((repeat) => ({ name, ...repeat })));
}

/** The crash that can have kept a request of this time from being recorded. */
function crashAt({ crashes }: Evidence, time: number) {
  return (
    crashes.find(({ from, to }) => from <= time && time <= to) ??
    crashes.findLast(({ from, to }) => from - LAG_MS <= time && time <= to + LAG_MS)
  );
}

/** A result may wait for a lock or a silent connection for any time, and be lost in a later crash. */
function causeOf(evidence: Evidence, { takenAt, at }: { takenAt: number; at: number }) {
  return (
    crashAt(evidence, takenAt) ?? evidence.crashes.find(({ from }) => takenAt < from && from < at)
  );
}

export function repeatsBefore(evidence: Evidence, time: number) {
  return allRepeats(evidence)
    .filter(({ takenAt }) => takenAt < time)
    .map(({ name, id }) => `${name}: ${id}`);
}

export function repeatsWithoutCrash(evidence: Evidence) {
  return allRepeats(evidence)
    .filter((repeat) => causeOf(evidence, repeat) === undefined)
    .map(({ name, id, takenAt }) => `${name}: ${id}, taken at ${new Date(takenAt).toISOString()}`);
}

/** For each crash, its repeats in all and at the endpoint that had most. */
export function repeatsByCrash(evidence: Evidence) {
  const byCrash = groupBy(allRepeats(evidence), (repeat) => causeOf(evidence, repeat));
  return evidence.crashes.map((crash) => {
    const byEndpoint = groupBy(byCrash.get(crash) ?? [], ({ name }) => name);
    const counts = [...byEndpoint.values()].map(({ length }) => length);
    return { fault: crash.fault, total: sum(counts), most: Math.max(0, ...counts) };
  });
}

export function notResent({ resends }: Evidence) {
  return resends
    .filter(({ endpoint, id, takenBefore }) => endpoint.seen.get(id)!.taken <= takenBefore)
    .map(({ endpoint, id }) => `${endpoint.name}: ${id}`);
}

/** A worker that was frozen or cut off may still send what it had begun. */
export function sentToOldUrls(evidence: Evidence) {
  return evidence.moves.flatMap(({ endpoint, version, at }) => {
    const lastAt = endpoint.lastAtVersion[version] ?? 0;
    if (lastAt <= at + LAG_MS || crashAt(evidence, lastAt) !== undefined) return [];
    return `${endpoint.name}: version ${version} was used ${lastAt - at} ms after the change`;
  });
}

/** Where events are withdrawn, the outcomes no longer tell which of them were dropped before. */
export function misreportedDrops(evidence: Evidence) {
  return inMode(evidence, 'batch').flatMap((endpoint) => {
    if (endpoint.temper === 'picky') return [];
    const counts = countOutcomes(evidence, [endpoint]);
    const dropped = sum(DROPS.map((outcome) => counts[outcome] ?? 0));
    const reported = sum(takenBodies(endpoint).map((body) => body.dropped));
    const unreported = evidence.states.get(endpoint.id).unreported_dropped;
    if (reported + unreported === dropped) return [];
    return `${endpoint.name}: ${dropped} dropped, ${reported} reported, ${unreported} to be`;
  });
}

/** An hour must stay within the limit, and drop nothing before it has reached it. */
export function quotaOffences(evidence: Evidence, limit: number) {
  const isCapped = ({ organization }) => organization === 'capped';
  const endpoints = evidence.endpoints.filter(isCapped);
  const taken = new Set(endpoints.flatMap((endpoint) => [...takenEvents(endpoint)]));

  return evidence.storedEvents.filter(isCapped).flatMap(({ hour, numbers }) => {
    const sent = numbers.filter((number) => taken.has(number)).length;
    if (sent === Math.min(limit, numbers.length)) return [];
    return `${hour}: ${sent} of ${numbers.length} sent`;
  });
}

export function summaryOffences(evidence: Evidence) {
  return inMode(evidence, 'summary').flatMap((endpoint) => {
    const windows = [...endpoint.summaries]
      .flatMap(([id, body]) => (endpoint.seen.get(id)!.taken > 0 ? body : []))
      .sort((a, b) => Date.parse(a.from) - Date.parse(b.from));
    const seams = windows
      .filter((window, index) => index > 0 && window.from !== windows[index - 1].to)
      .map(({ from }) => `${endpoint.name}: a gap or an overlap at ${from}`);

    const outcomes = evidence.outcomes.get(endpoint.id)!;
    const kept = acknowledgedFor(evidence, endpoint).filter(
      ({ number }) => outcomes.get(number) !== 'withdrawn',
    );
    const byType = groupBy(kept, ({ type }) => type);
    const miscounts = [...byType].flatMap(([type, events]) => {
      const counted = sum(windows.map((window) => window[type]));
      if (counted === events.length) return [];
      return `${endpoint.name}: ${counted} of ${events.length} ${type} counted`;
    });
    return [...seams, ...miscounts];
  });
}

/** Failed attempts in the history beyond those that the receiver itself spoiled. */
export function wronglyUsedAttempts({ endpoints, failedAttempts }: Evidence) {
  return endpoints.flatMap(({ id: endpointId, name, seen }) =>
    failedAttempts
      .filter((row) => row.endpointId === endpointId)
      .filter(({ id, count }) => count > (seen.get(id)?.mishaps ?? 0))
      .map(({ id, causes }) => `${name}: ${id} has ${causes}`),
  );
}
