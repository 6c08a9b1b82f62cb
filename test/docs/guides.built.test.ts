// Follows each guide on the built product. The answers that a guide shows are checked as it goes.
// The stories below bring about the situation that a guide describes, and check what its prose
// promises.
import { createHmac } from 'node:crypto';
import { basename } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { eventually, followGuide, type Guide } from './follow-guide';
import { blocksOf, pagesIn } from './pages';
import { openSite, type Site } from './site';
import { openTerminal } from './terminal';

const FIRST_GUIDE = 'docs/guides/first-delivery.md';

let site: Site;
beforeAll(async () => {
  site = await openSite();
  return site.close;
});

const bodies = () => site.receiver.requests.map(({ body }) => body.toString());
const receivedIds = () => site.receiver.requests.map(({ id }) => id);
const receivedTypes = () => site.receiver.requests.map(({ type }) => type);

function expectMarks(...markIds: string[]) {
  const received = () => bodies().map((body) => JSON.parse(body).data.mark_id);
  return eventually(() => expect(received().sort()).toEqual(markIds));
}

function expectOutcome({ id }: { id: string }, outcome: string) {
  return eventually(async () => {
    expect((await site.readEvent(id)).outcomes).toMatchObject([{ outcome }]);
  });
}

function expectEndpoint(status: string) {
  return eventually(async () => {
    expect((await site.api('GET', `/endpoints/${site.env.ENDPOINT}`)).body.status).toBe(status);
  });
}

async function withdrawWrongEvents(guide: Guide) {
  const wrong = { type: 'mark.failed' };
  const arrived = await site.publish('delivered', wrong);
  site.env.SINCE = arrived.received_at;
  site.receiver.answer = () => 500;
  const queued = [await site.publish('pending', wrong), await site.publish('pending', wrong)];
  const good = await site.publish('pending');

  await guide.through('We published wrong events');
  for (const event of queued) await expectOutcome(event, 'withdrawn');
  await expectOutcome(arrived, 'delivered');
  await expectOutcome(good, 'pending');
}

async function retryFailingEndpoint(guide: Guide) {
  site.receiver.answer = () => 500;
  const event = await site.publish('pending');
  await expectEndpoint('failing');
  site.receiver.answer = () => 200;

  await guide.through("A customer's endpoint is failing");
  await expectOutcome(event, 'delivered');
}

async function recoverMissedEvents(guide: Guide) {
  await site.api('POST', `/endpoints/${site.env.ENDPOINT}/pause`);
  const missed = [await site.publish('paused'), await site.publish('paused')];

  await guide.through('A customer has missed events');
  for (const event of missed) await expectOutcome(event, 'delivered');
}

async function replayLostEvents(guide: Guide) {
  const [first, second] = [await site.publish('delivered'), await site.publish('delivered')];
  site.env.SINCE = first.received_at;
  site.receiver.requests = [];

  await guide.through('A customer has lost what they received');
  await eventually(() =>
    expect(receivedIds()).toEqual(expect.arrayContaining([first.id, second.id])),
  );
}

async function resumePausedEndpoints(guide: Guide) {
  // A chat channel that is gone is the one failure that pauses an endpoint without any wait.
  await site.renewAcme({ format: 'slack' });
  site.receiver.answer = () => 404;
  await site.publish('failed');
  await expectEndpoint('paused');

  await guide.through('Many endpoints were paused at once');
  await expectEndpoint('active');
}

async function erasePerson(guide: Guide) {
  const hers = await site.publish('delivered', { markId: 'for jane@example.com' });
  const other = await site.publish('delivered');

  await guide.through("Someone's data must be erased");
  expect((await site.readEvent(hers.id)).data).toBeNull();
  expect((await site.readEvent(other.id)).data).toEqual({ mark_id: 'mark_1' });
}

const stories: Record<string, (guide: Guide) => Promise<void>> = {
  async 'publishing.md'(guide) {
    await guide.toTheEnd();
    await expectMarks('mark_2', 'mark_3', 'mark_4');
  },

  async 'outbox.md'(guide) {
    await guide.through('Publish with an INSERT');
    await expectMarks('mark_6');
  },

  async 'filters.md'(guide) {
    await guide.toTheEnd();
    await expectMarks('mark_8');
  },

  async 'ordering.md'(guide) {
    site.receiver.answer = ({ type }) => (type === 'mark.failed' ? 500 : 200);
    await guide.through('Turn it on');
    await expectEndpoint('failing');
    expect(receivedTypes()).not.toContain('mark.completed');
    await guide.through('When a key is stuck');
    await eventually(() => expect(receivedTypes()).toContain('mark.completed'));
  },

  async 'polling.md'(guide) {
    await site.api('DELETE', `/endpoints/${site.env.ENDPOINT}`);
    await site.changeKennmarq({ modes: ['event', 'poll'] });
    await guide.through('Turn it on');
    // The web process hears of the change a moment after the command has ended.
    await eventually(async () => {
      const { status, body } = await site.api('POST', '/organizations/acme/endpoints', {
        mode: 'poll',
      });
      expect(status).toBe(201);
      await site.api('DELETE', `/endpoints/${body.id}`);
    });
    await guide.toTheEnd();
    await site.publish('delivered', { markId: 'forwarded' });
    expect(site.receiver.requests).toMatchObject([
      { path: '/laptop', signature: expect.stringMatching(/^t=/) },
    ]);
    await expectMarks('forwarded');
  },

  async 'moving.md'(guide) {
    await guide.through('1. Describe what you send today');
    const shop = await site.apiOf('shop');
    await eventually(async () => {
      expect((await shop('GET', '/event-types/order.paid')).status).toBe(200);
    });
    await guide.toTheEnd();
    const body = '{"event": "order.paid", "order": {"id": "o_1", "total": 12.50}}';
    await eventually(() => expect(bodies()).toEqual([body]));
    const signature = createHmac('sha256', 'their-old-secret').update(body).digest('hex');
    expect(site.receiver.requests[0]!.header('X-Shop-Signature')).toBe(`sha256=${signature}`);
  },

  async 'troubleshooting.md'(guide) {
    for (const situation of [
      withdrawWrongEvents,
      retryFailingEndpoint,
      recoverMissedEvents,
      replayLostEvents,
      resumePausedEndpoints,
      erasePerson,
    ]) {
      await situation(guide);
      await site.renewAcme();
    }
  },
};

const guides = pagesIn('docs/guides').filter(
  (page) => page !== FIRST_GUIDE && blocksOf(page).some(({ role }) => role === 'run'),
);

it('has a guide for each story', () => {
  expect(guides.map((page) => basename(page))).toEqual(
    expect.arrayContaining(Object.keys(stories)),
  );
});

it(`follows ${FIRST_GUIDE} with nothing but the installation's settings`, async () => {
  await site.removeAcme();
  const terminal = await openTerminal(site.folder, site.settings);
  const ports = { ...site.ports, receiver: site.listenPort };
  await followGuide(FIRST_GUIDE, { terminal, ports, webhooks: bodies }).toTheEnd();
});

it.each(guides)('follows %s', async (page) => {
  await site.renewAcme();
  const terminal = await openTerminal(site.folder, site.env);
  const guide = followGuide(page, { terminal, ports: site.ports, webhooks: bodies });
  await stories[basename(page)]?.(guide);
  await guide.toTheEnd();
});
