import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { startReceiver, type ReceivedRequest, type Receiver } from '../support/receiver';
import { signedAt } from './receiving';
import { startSite, type Site } from './site';

let site: Site;
let healthy: Receiver;
let hanging: Receiver;

beforeAll(async () => {
  healthy = await startReceiver();
  hanging = await startReceiver({ respond: () => undefined });
  site = await startSite({ origins: [healthy.origin, hanging.origin], webs: 1, workers: 1 });
});

afterAll(async () => {
  await site.close();
  await Promise.all([healthy.close(), hanging.close()]);
});

async function addCustomer(organization: string, { origin }: Receiver) {
  await site.api('PUT', `/organizations/${organization}`, {
    name: 'A customer',
    plan: 'unlimited',
  });
  const settings = { url: `${origin}/${organization}`, mode: 'event' };
  return site.api('POST', `/organizations/${organization}/endpoints`, settings);
}

const eventFor = (organization: string) => ({ organization, type: 'tick', data: {} });

function requestsFor(receiver: Receiver, eventId: string) {
  return receiver.requests.filter(({ headers }) => headers['drill-event-id'] === eventId);
}

function until(condition: () => unknown, timeout = 30_000) {
  return vi.waitUntil(condition, { timeout, interval: 20 });
}

it('serves a healthy endpoint past 10,000 deliveries to one that hangs', async () => {
  const stuck = await addCustomer('stuck', hanging);
  await addCustomer('lively', healthy);
  const events = Array.from({ length: 1000 }, () => eventFor('stuck'));
  for (let bulk = 0; bulk < 10; bulk += 1) await site.api('POST', '/events/bulk', { events });
  await until(() => hanging.requests.length > 0);

  const requestsBefore = hanging.requests.length;
  const { id } = await site.api('POST', '/events', eventFor('lively'));
  await until(() => requestsFor(healthy, id).length > 0);

  // The hanging requests are the clock here: at most one round of them has timed out meanwhile.
  expect(hanging.requests.length - requestsBefore).toBeLessThanOrEqual(2);
  expect(hanging.connections.open.size).toBeLessThanOrEqual(4);
  await site.api('POST', `/endpoints/${stuck.id}/pause`);
});

it('sends again, with the same id and bytes, what a killed worker was posting', async () => {
  await addCustomer('interrupted', hanging);
  const { id } = await site.api('POST', '/events', eventFor('interrupted'));
  await until(() => requestsFor(hanging, id).length === 1);

  await site.workers[0].stop('SIGKILL');
  hanging.respond = () => 200;
  const resent = until(() => requestsFor(hanging, id).length === 2, 30_000);
  site.workers[0] = await site.installation.startWorker();
  await resent;

  const [first, second] = requestsFor(hanging, id);
  expect(second.body).toEqual(first.body);
  const outcomeNow = async () => (await site.api('GET', `/events/${id}`)).outcomes[0];
  await until(async () => (await outcomeNow()).outcome === 'delivered');
  const delivery = await site.api('GET', `/deliveries/${(await outcomeNow()).delivery_id}`);
  expect(delivery.attempts).toMatchObject([{ status: 200 }]);
});

it('sends nothing that a frozen worker had read ahead, once that is withdrawn', async () => {
  const isOwn = ({ path }: ReceivedRequest) => path === '/frozen';
  const held: ((status: number) => void)[] = [];
  // A worker reads ahead only for an endpoint that has been answering.
  healthy.respond = () =>
    healthy.requests.filter(isOwn).length <= 10 ? 200 : new Promise((answer) => held.push(answer));
  await addCustomer('frozen', healthy);
  const events = Array.from({ length: 200 }, () => eventFor('frozen'));
  await site.api('POST', '/events/bulk', { events });
  await until(() => held.length >= 10);

  const { child } = site.workers[0];
  child.kill('SIGSTOP');
  const { operation_id } = await site.api('POST', '/events/withdraw', { organization: 'frozen' });
  // A signature gives only the second, and the answer took longer than that.
  const answerSecond = Math.floor(Date.now() / 1000) * 1000;
  healthy.respond = () => 200;
  for (const answer of held) answer(200);
  child.kill('SIGCONT');

  const { id } = await site.api('POST', '/events', eventFor('frozen'));
  await until(() => requestsFor(healthy, id).length > 0);
  await until(
    async () => (await site.api('GET', `/operations/${operation_id}`)).status === 'finished',
  );
  const idsSinceAnswer = healthy.requests
    .filter(({ headers }) => signedAt(String(headers['drill-signature'])) >= answerSecond)
    .map(({ headers }) => headers['drill-event-id']);
  expect(new Set(idsSinceAnswer)).toEqual(new Set([id]));
});

it('answers 503 while PostgreSQL is away, and then delivers all that it had accepted', async () => {
  await addCustomer('patient', healthy);
  const [web] = site.webs;
  const accepted: string[] = [];
  const refusals: Response[] = [];
  async function publishUntilRefused() {
    for (;;) {
      const response = await site.request(web, 'POST', '/events', eventFor('patient'));
      if (response.status !== 202) return refusals.push(response);
      accepted.push((await response.json()).id);
    }
  }

  const publishers = Array.from({ length: 8 }, publishUntilRefused);
  await until(() => accepted.length > 200);
  await site.postgres.halt('immediate');
  await Promise.all(publishers);

  for (const refusal of refusals) {
    expect(refusal.status).toBe(503);
    expect(Number(refusal.headers.get('Retry-After'))).toBeGreaterThan(0);
  }
  expect((await fetch(`${web.url}/readyz`)).status).toBe(503);
  expect((await fetch(`${web.url}/healthz`)).status).toBe(200);

  await site.postgres.resume();
  await until(async () => (await fetch(`${web.url}/readyz`)).ok);
  accepted.push((await site.api('POST', '/events', eventFor('patient'))).id);
  await until(() => accepted.every((id) => requestsFor(healthy, id).length > 0), 60_000);
  expect([web, ...site.workers].map(({ hasEnded }) => hasEnded())).toEqual([false, false]);
});
