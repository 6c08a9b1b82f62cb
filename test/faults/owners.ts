// Customers who keep pressing buttons while everything else goes wrong.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DrillEndpoint } from './receiving';
import type { Site } from './site';

const PAUSE_MS = 1000;
const REST_MS = 2000;

export function startOwners(site: Site, endpoints: DrillEndpoint[]) {
  const named = (...names: string[]) => endpoints.filter(({ name }) => names.includes(name));
  const from = new Date(Date.now() - 60_000).toISOString();
  const surprises: string[] = [];
  const resends: { endpoint: DrillEndpoint; id: string; takenBefore: number }[] = [];
  /** The URL that had `version` was replaced by `at`. */
  const moves: { endpoint: DrillEndpoint; version: number; at: number }[] = [];
  let recovered = 0;
  let isFinishing = false;

  async function call(method: string, path: string, body?: unknown) {
    const { ok, status, answer } = await site.insist(method, path, body);
    if (!ok) surprises.push(`${method} ${path} gave ${status} ${answer.code}`);
    return answer;
  }

  async function pauseAndRecover({ id }: DrillEndpoint) {
    await call('POST', `/endpoints/${id}/pause`);
    await sleep(PAUSE_MS);
    await call('POST', `/endpoints/${id}/resume`);
    const { count } = await call('POST', `/endpoints/${id}/recover`, { from });
    recovered += count;
  }

  async function move(endpoint: DrillEndpoint, version: number) {
    const url = `${endpoint.url}?version=${version + 1}`;
    await call('PATCH', `/endpoints/${endpoint.id}`, { url });
    moves.push({ endpoint, version, at: Date.now() });
  }

  async function deliveryIdOf(endpoint: DrillEndpoint, id: string) {
    if (endpoint.mode !== 'event') return id;
    const { outcomes } = await call('GET', `/events/${id}`);
    return outcomes.find((outcome) => outcome.endpoint_id === endpoint.id).delivery_id;
  }

  async function resendLast(endpoint: DrillEndpoint) {
    const id = endpoint.lastTakenId;
    if (id === null) return;
    const path = `/deliveries/${await deliveryIdOf(endpoint, id)}/resend`;
    await sleep(PAUSE_MS);

    // A call whose answer was lost may have been carried out, so each try can cause a request.
    const seen = endpoint.seen.get(id)!;
    const takenBefore = seen.taken;
    const { ok, answer } = await site.insist('POST', path, undefined, {
      onTry: () => void (seen.resendsOpen += 1),
    });
    if (ok) resends.push({ endpoint, id, takenBefore });
    // It is still pending if its worker has not recorded it yet.
    else if (answer.code !== 'not_resendable') surprises.push(`${path} gave ${answer.code}`);
  }

  async function run() {
    for (let version = 0; !isFinishing; version += 1) {
      await sleep(REST_MS);
      await Promise.all([
        ...named('restless/event', 'restless/batch').map(pauseAndRecover),
        ...named('restless/event', 'flaky-1/event').map((endpoint) => move(endpoint, version)),
        ...named('steady-1/event', 'steady-2/batch').map(resendLast),
      ]);
    }
  }
  const running = run();

  /** Lets them end what they are doing, which leaves no endpoint paused. */
  return async function finish() {
    isFinishing = true;
    await running;
    return { surprises, resends, moves, recovered };
  };
}
