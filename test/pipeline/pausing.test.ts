import { describe, expect, it } from 'vitest';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint, resumeEndpoint, retryEndpoint } from '@/lib/endpoints/control-sending';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { setStaff } from '@/lib/identity/people/staff';
import { DAY, KENNMARQ_DELAYS, KORZEN_DELAYS, pipelineWorld, tally } from './fixture';

const world = pipelineWorld();

const recipientsOf = (mails) => mails.flatMap((mail) => mail.to).sort();

/** Publishes, and has the endpoint fail its first attempt. */
async function startFailing({ organization, answerWith }, events = 1) {
  answerWith(503);
  const ids = await world.publishMany(organization, events);
  await world.work(1);
  return ids;
}

describe('an endpoint that keeps failing', () => {
  it("is paused at Korzen's 8th attempt, with one e-mail to every owner", async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen');
    const { organization, endpoint } = made;
    await world.call(inviteMember, organization, { email: 'co@acme.example', role: 'owner' });
    await world.call(inviteMember, organization, { email: 'member@acme.example', role: 'member' });
    await world.call(setStaff, { email: 'operator@vendor.example', role: 'operator' });
    await newMail();

    // Two batches, which reach their last attempt together.
    await startFailing(made, 200);
    const failingSince = world.clock.now();
    await world.workThrough([...KORZEN_DELAYS.slice(0, -1), 1919]);
    expect(await world.statusOf(endpoint)).toBe('failing');
    expect(await newMail()).toEqual([]);
    await world.work(1);

    const paused = await world.call(getEndpoint, endpoint.id);
    expect(paused).toMatchObject({ status: 'paused', pauseReason: 'failures', failingSince });
    expect(paused.pausedAt - failingSince).toBe(63.5 * 60_000);

    const mails = await newMail();
    expect(recipientsOf(mails)).toEqual(['co@acme.example', organization.ownerEmail]);
    for (const mail of mails) {
      expect(mail.subject).toMatch(/paused/i);
      expect(mail.text).toContain('503');
      expect(mail.link).toContain(endpoint.id);
    }
    await world.work(DAY);
    expect(await newMail()).toEqual([]);
  });

  it('has the operators told where there is no owner', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen');
    await world.ctx.db.membership.deleteMany();
    await world.call(setStaff, { email: 'first@vendor.example', role: 'operator' });
    await world.call(setStaff, { email: 'second@vendor.example', role: 'operator' });
    await world.call(setStaff, { email: 'support@vendor.example', role: 'support' });
    await newMail();

    await startFailing(made);
    await world.workThrough(KORZEN_DELAYS);

    expect(recipientsOf(await newMail())).toEqual([
      'first@vendor.example',
      'second@vendor.example',
    ]);
  });

  it('is not paused if something succeeded within the hour, but its owner hears of the loss', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen', { mode: 'summary', summary_minutes: 15 });
    const { endpoint, receiver } = made;
    receiver.respond = ({ body }) => (body.includes('"from":"2027-03-01T12:00:00Z"') ? 500 : 200);
    await world.workThrough([912, ...KORZEN_DELAYS.slice(0, -1), 1000, 920]);

    const [first] = await world.deliveriesOf(endpoint);
    expect(first).toMatchObject({ status: 'failed', attemptCount: 8 });
    expect(await world.statusOf(endpoint)).not.toBe('paused');
    expect(await newMail()).toMatchObject([{ link: expect.stringContaining(first.id) }]);
  });

  it('is never paused by Kennmarq, whose owners hear of failed deliveries once a day', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('kennmarq');
    // The second delivery starts, and so ends, 74,161 s after the first: within a day.
    await startFailing(made);
    await world.workThrough(KENNMARQ_DELAYS.slice(0, -1));
    await startFailing(made);
    await world.workThrough(KENNMARQ_DELAYS.slice(0, -1));
    await world.work(DAY - 74_161);
    expect(recipientsOf(await newMail())).toEqual([made.organization.ownerEmail]);

    await world.work(74_161);
    const statuses = (await world.deliveriesOf(made.endpoint)).map(({ status }) => status);
    expect(statuses).toEqual(['failed', 'failed']);
    expect(await newMail()).toEqual([]);

    await startFailing(made);
    await world.workThrough(KENNMARQ_DELAYS);
    expect(await newMail()).toHaveLength(1);
    expect(await world.statusOf(made.endpoint)).toBe('failing');
  });

  it('gets a whole new hour after Resume, and a second pause has its own e-mail', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen');
    await startFailing(made);
    await world.workThrough(KORZEN_DELAYS);
    await world.call(resumeEndpoint, made.endpoint.id);

    await startFailing(made);
    expect((await world.call(getEndpoint, made.endpoint.id)).failingSince).toEqual(
      world.clock.now(),
    );
    await world.workThrough(KORZEN_DELAYS);
    expect(await newMail()).toHaveLength(2);
  });
});

describe('a pause by hand', () => {
  it('sends no e-mail and nothing else, and ends pending, waiting and new events as paused', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen');
    const { organization, endpoint, receiver } = made;
    const [pending] = await startFailing(made);
    const waiting = await world.publish(organization);

    const paused = await world.call(pauseEndpoint, endpoint.id);
    const later = await world.publish(organization);
    await world.call(retryEndpoint, endpoint.id);
    await world.work(DAY);

    expect(paused).toMatchObject({ status: 'paused', pauseReason: 'manual' });
    expect(tally(await world.outcomesAt(endpoint, [pending, waiting, later]))).toEqual({
      paused: 3,
    });
    expect(await world.deliveriesOf(endpoint)).toMatchObject([{ status: 'cancelled' }]);
    expect(receiver.requests).toHaveLength(1);
    expect(await newMail()).toEqual([]);
  });

  it('keeps its first time when it is asked for again', async () => {
    const { endpoint } = await world.setUp('korzen');
    const { pausedAt } = await world.call(pauseEndpoint, endpoint.id);
    world.clock.advance(60);
    expect(await world.call(pauseEndpoint, endpoint.id)).toMatchObject({ pausedAt });
  });

  it('cancels all of a backlog that takes more than one step', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    const ids = await world.publishMany(organization, 2100);
    await world.call(pauseEndpoint, endpoint.id);
    await world.call(resumeEndpoint, endpoint.id);
    await world.work();

    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ paused: 2100 });
    expect(receiver.requests).toEqual([]);
  });

  it('lets no event slip past it that is published at the same moment', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    const publishing = async () => {
      const ids = [];
      while (ids.length < 10) ids.push(await world.publish(organization));
      return ids;
    };
    const [first, , second] = await Promise.all([
      publishing(),
      world.call(pauseEndpoint, endpoint.id),
      publishing(),
    ]);
    expect(tally(await world.outcomesAt(endpoint, [...first, ...second]))).toEqual({ paused: 20 });
  });
});

describe('Resume', () => {
  it('clears the failure, sends from the next event on and replays nothing', async () => {
    const made = await world.setUp('kennmarq');
    const { organization, endpoint } = made;
    await startFailing(made);
    await world.call(pauseEndpoint, endpoint.id);
    await world.publish(organization);

    made.answerWith(200);
    expect(await world.call(resumeEndpoint, endpoint.id)).toMatchObject({
      status: 'active',
      failingSince: null,
      pausedAt: null,
    });
    const next = await world.publish(organization);
    await world.work(DAY);

    expect(endpoint.bodies().slice(1)).toMatchObject([{ id: next }]);
  });

  it('does nothing to an endpoint that is not paused', async () => {
    const made = await world.setUp('kennmarq');
    await startFailing(made);
    expect(await world.call(resumeEndpoint, made.endpoint.id)).toMatchObject({ status: 'failing' });
    expect(await world.deliveriesOf(made.endpoint)).toMatchObject([{ status: 'pending' }]);
  });
});
