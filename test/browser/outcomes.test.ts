import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { advanceOperation } from '@/lib/operations/advance-operation';
import * as stories from '../history/stories';
import {
  describeInBrowser,
  expectAccessible,
  expectNoSidewaysScroll,
  PHONE,
  see,
  visit,
} from '../support/browser';
import { sharedStage } from './stage';

const ZONE = 'Asia/Kolkata';

function clockIn(time: Date) {
  return time.toLocaleTimeString('en-GB', { timeZone: ZONE, hour: '2-digit', minute: '2-digit' });
}

/** `TIME` stands for the hour and minute of the story, with or without its date and seconds. */
const sentences = {
  failed: 'Not delivered: all 8 attempts failed, the last on TIME.',
  deliveredInBatch: 'Delivered in batch BATCH on the 3rd attempt, on TIME.',
  summarized: 'Counted in the summary of TIME to LATER, which was delivered.',
  notSubscribed: 'Not sent: the endpoint was not subscribed to bot at the time.',
  otherEnvironment:
    'Not sent: this was published in the test environment, and the endpoint is a live one.',
  overQuota: 'Not sent: the Trial plan’s limit of 1,000 an hour was reached at TIME.',
  paused: 'Not sent: the endpoint was paused since TIME.',
  pausedInQueue: 'Not delivered: the endpoint was paused on TIME, before this got through.',
  cancelled: 'Not sent: the endpoint was deleted on TIME, while this waited for its batch.',
  pending: 'Not delivered yet: 1 attempt of batch BATCH failed, and the next is due on LATER.',
  waiting: 'Waiting: the endpoint is failing, and gets its next batch once an attempt succeeds.',
  backlogFull:
    'Not sent: the endpoint had been failing since TIME, and its backlog of 100 was full.',
};

function patternOf(sentence: string, time: Date) {
  const moment = (clock: string) => String.raw`(\w+ \d+, )?${clock}(:\d\d)?`;
  const pattern = sentence
    .replaceAll('.', '\\.')
    .replace('TIME', moment(clockIn(time)))
    .replace('LATER', moment(String.raw`\d\d:\d\d`))
    .replace('BATCH', '…[0-9a-f]{6}');
  return new RegExp(`^${pattern}$`);
}

const sentenceOn = (page: Page) => page.locator('[data-outcome] [aria-live]').innerText();

describeInBrowser('what became of an event', () => {
  const { world, openAs, openAsSupport } = sharedStage();
  const told = {} as Record<keyof typeof sentences, stories.Story>;

  beforeAll(async () => {
    for (const name of Object.keys(sentences).filter((name) => name in stories)) {
      told[name] = await stories[name](world);
    }
    Object.assign(told, await stories.failing(world));
  });

  test("every outcome has its sentence, with its time in the viewer's zone", async () => {
    const page = await openAsSupport({ timezoneId: ZONE });
    for (const [name, sentence] of Object.entries(sentences)) {
      await visit(page, `/events/${told[name].eventId}`);
      expect.soft(await sentenceOn(page)).toMatch(patternOf(sentence, told[name].time));
    }

    await visit(page, `/events/${await world.publish(await world.addOrganization('korzen'))}`);
    await see(page, 'Not sent: the organization had no endpoints at the time.');
  });

  test.for([
    ['nl', /^(Niet|Afgeleverd|Geteld|Wacht|Nog)/],
    ['de', /^(Nicht|Zugestellt|Gezählt|Wartet|Noch)/],
  ] as const)('every outcome has its sentence in %s', async ([locale, opening]) => {
    const page = await openAsSupport({ locale });
    for (const { eventId } of Object.values(told)) {
      await visit(page, `/events/${eventId}`);
      expect.soft(await sentenceOn(page)).toMatch(opening);
    }
  });

  test('support is told that Recover is for an owner, who gets the way there', async () => {
    const { eventId, organization, endpoint } = told.overQuota;
    const support = await openAsSupport();
    await visit(support, `/events/${eventId}`);
    await see(support, 'An owner of the organization can do this.');
    expect(await support.getByRole('link', { name: 'Recover' }).count()).toBe(0);

    const owner = await openAs(organization.ownerEmail);
    await visit(owner, `/events/${eventId}`);
    const href = await owner.getByRole('link', { name: 'Recover' }).getAttribute('href');
    expect(href).toContain(`/orgs/korzen/${organization.externalId}/setup?recover=${endpoint.id}`);

    expect(await visit(owner, `/events/${told.failed.eventId}`)).toBe(404);
    expect(await visit(owner, `/endpoints/${told.failed.endpoint.id}`)).toBe(404);
    expect(await visit(owner, '/overview')).toBe(403);
  });

  test('a batch leads to its events, and each of them back', async () => {
    const page = await openAsSupport();
    await visit(page, `/events/${told.deliveredInBatch.eventId}`);
    await page.getByRole('link', { name: 'View delivery' }).click();
    await page.getByRole('heading', { name: 'Batch of 12' }).waitFor();
    await see(page, 'The endpoint answered with status 503.');

    await page.getByRole('link', { name: 'Show all' }).click();
    await see(page, 'Only those in delivery');
    const rows = page.getByRole('table', { name: 'Decisions' }).getByRole('link');
    expect(await rows.count()).toBe(12);
    await rows.last().click();
    await page.waitForURL(`**/events/${told.deliveredInBatch.eventId}`);
  });

  test('the overview leads from a failing endpoint to its figures', async () => {
    const page = await openAsSupport();
    await page.waitForURL('**/overview');
    await see(page, 'No worker is running');
    await see(page.getByRole('table', { name: 'Paused endpoints' }), 'Paused by hand');
    const failing = page.getByRole('row', { name: 'status 500' });
    await failing.getByRole('link').click();
    await page.waitForURL('**/endpoints/*');
    await see(page, 'Success rate');
    await page.getByRole('link', { name: '7 days' }).click();
    await see(page, '0 of 8 attempts');
  });

  /** By the web process's clock, which shows an operation only for a while after its end. */
  async function finishOperations() {
    const ctx = { ...world.ctx, clock: { now: () => new Date() } };
    for (const { id } of await ctx.db.operation.findMany({ where: { status: 'running' } })) {
      let hasMore = true;
      while (hasMore) hasMore = await advanceOperation(ctx, id);
    }
    await world.work();
  }

  test('an operator replays and erases from the list, after its count and sample', async () => {
    const organization = await world.addOrganization('kennmarq');
    const eventId = await world.publish(organization, { data: { mark_id: 'jo@example.com' } });
    await world.publish(organization);
    await world.publish(organization, { type: 'mark.failed' });
    const endpoint = await world.addEndpoint(organization);
    const page = await openAs('operator@vendor.example', {}, 'operator');
    const dialog = page.getByRole('dialog');
    async function choose(action: string) {
      await page.getByRole('button', { name: 'Act on these' }).click();
      await page.getByRole('menuitem', { name: action }).click();
    }

    await visit(page, `/events?organization=${organization.externalId}&type=mark.completed`);
    await choose('Replay');
    await see(dialog, '2 will be sent.');
    await see(dialog, 'jo@example.com');
    await expectAccessible(page);
    await dialog.getByRole('button', { name: 'Replay' }).click();
    await see(page, 'Replaying: 0 of 2');
    await finishOperations();
    expect(endpoint.bodies()).toHaveLength(2);
    await visit(page, page.url());
    await see(page, 'Replay finished: 2 queued for sending.');

    await choose('Erase');
    await dialog.getByLabel('contains').fill('JO@example.com');
    await see(dialog, '1 will be erased.');
    await see(dialog, '1 of them has already arrived');
    await dialog.getByRole('button', { name: 'Erase' }).click();
    await see(page, 'Erasing: 0 of 1');
    await finishOperations();
    await visit(page, `/events/${eventId}`);
    await see(page, 'Replays');
    expect(await page.content()).not.toContain('jo@example.com');
  });

  test("an owner replays from an endpoint's card, and is offered no withdrawal", async () => {
    const organization = await world.addOrganization('kennmarq');
    await world.publish(organization);
    await world.addEndpoint(organization);
    const page = await openAs(organization.ownerEmail);
    await page.getByRole('button', { name: 'Actions for https' }).click();
    await page.getByRole('menuitem', { name: 'Replay' }).click();
    await see(page, '1 will be sent.');
    await page.getByRole('button', { name: 'Replay' }).click();
    await see(page, 'Replaying: 0 of 1');

    await visit(page, '/events');
    await page.getByRole('button', { name: 'Act on these' }).click();
    await see(page, 'Replay…');
    expect(await page.getByRole('menuitem').allInnerTexts()).toEqual(['Recover…', 'Replay…']);
  });

  test('a held event names the one that it waits for, which an owner can skip', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization, { ordered: true });
    endpoint.receiver.respond = () => 500;
    const [stuck, held] = await world.publishMany(organization, 2, { ordering_key: 'invoice-7' });
    await world.work();

    const page = await openAs(organization.ownerEmail);
    await visit(page, `/events/${held}`);
    const name = `…${stuck.slice(-6)}`;
    expect(await sentenceOn(page)).toBe(`Held to keep the order: this waits for event ${name}.`);
    await page.getByRole('button', { name: 'Skip that one…' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Skip', exact: true }).click();
    await see(page, 'Skipped. The next one is on its way.');

    await visit(page, `/events/${stuck}`);
    expect(await sentenceOn(page)).toMatch(/^Not delivered: this was skipped on /);
    await visit(page, `/orgs/kennmarq/${organization.externalId}/setup`);
    await page.getByRole('button', { name: /^Edit/ }).first().click({ timeout: 8000 });
    await page.getByText('Keep the order').scrollIntoViewIfNeeded();
  });

  test('every page is accessible in both themes, and fits a phone', async () => {
    const { eventId, endpoint, organization } = told.deliveredInBatch;
    const paths = [
      '/overview',
      '/events?limit=5',
      '/deliveries?limit=5',
      '/deliveries?from=yesterday',
      `/events/${told.failed.eventId}`,
      `/events/${eventId}`,
      `/deliveries/${endpoint.bodies()[0].id}`,
      `/endpoints/${endpoint.id}?range=week`,
      `/search?q=${organization.externalId}`,
      '/search?q=evt_cut',
      '/search',
    ];
    const page = await openAsSupport();
    const desktop = page.viewportSize()!;
    for (const path of paths) {
      expect(await visit(page, path)).toBe(200);
      await expectAccessible(page);
      await page.setViewportSize(PHONE.viewport);
      await expectNoSidewaysScroll(page);
      await page.setViewportSize(desktop);
    }
  }, 240_000);
});
