import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { recoverPath } from '@/lib/values/paths';
import { HOUR, MINUTE } from '@/lib/values/time';
import { describeInBrowser, expectAccessible, openSignedIn, see, visit } from '../support/browser';
import { bodyOf, button, fromMenu, PATIENCE, takeSecret, useStage } from './setup-stage';

/** The real processes run on the real clock, whose hour must not end in mid-test. */
async function awayFromTheHoursEnd() {
  const left = HOUR - (Date.now() % HOUR);
  if (left < 2 * MINUTE) await sleep(left);
}

describeInBrowser('an endpoint in trouble', () => {
  const stage = useStage();

  test('Resume offers to recover the pause, with what was queued before it', async () => {
    const acme = await stage.addOrganization('kennmarq');
    await acme.addEndpoint();
    const page = await acme.open();

    stage.receiver.respond = () => 500;
    const queued = await acme.publish(2);
    await see(page, 'Failing since');
    await see(page, 'The endpoint answered with status 500');
    await see(page, '2 deliveries');
    await see(page, 'Next retry in');
    await expectAccessible(page);

    const dialog = await fromMenu(page, 'Pause');
    await expectAccessible(page);
    await button(dialog, 'Pause').click();
    await see(page, 'Paused by hand');
    const missed = await acme.publish(3);

    // Without a worker the recovery stands still, so its progress can be seen.
    await stage.installation.worker.stop();
    stage.receiver.respond = () => 200;
    const before = acme.received().length;
    await button(page, 'Resume').click();
    await see(dialog, 'Resumed. Recover what it missed?');
    await see(dialog, '5 events will be sent.');
    await see(dialog, 'What is selected');
    await expectAccessible(page);
    await button(dialog, 'Not now').click();
    await see(page, 'Missed 5 events since');
    await expectAccessible(page);
    await button(page, 'Recover…').click();
    await see(dialog, '5 events will be sent.');
    await button(dialog, 'Recover').click();
    await see(page, 'Recovering: 0 of 5');
    await page.getByRole('progressbar').waitFor();
    await expectAccessible(page);

    stage.installation.worker = await stage.installation.startWorker();
    await see(page, 'Recovery finished: 5 queued for sending.');
    const arrived = () => acme.received().slice(before);
    await expect.poll(arrived, PATIENCE).toHaveLength(5);
    const ids = arrived().map((request) => bodyOf(request).id);
    expect(ids.sort()).toEqual([...queued, ...missed].sort());

    await fromMenu(page, 'Recover');
    await see(dialog, 'Nothing is left to recover.');
    expect(await button(dialog, 'Recover').isDisabled()).toBe(true);
  }, 240_000);

  test('a link opens Recover, whose range is in the viewer’s zone', async () => {
    const acme = await stage.addOrganization('kennmarq');
    const { id } = await acme.addEndpoint();
    await acme.api('POST', `/endpoints/${id}/pause`);
    await acme.publish(1);
    await acme.api('POST', `/endpoints/${id}/resume`);

    const page = await acme.open({ timezoneId: 'Asia/Tokyo' });
    const organization = { productId: 'kennmarq', externalId: acme.id };
    await visit(page, recoverPath(organization, id, new Date('2020-06-01T20:30:00Z')));
    const dialog = page.getByRole('dialog');
    await see(dialog, '1 event will be sent.');
    expect(await dialog.getByLabel('From').inputValue()).toBe('2020-06-02');
    expect(await dialog.getByLabel('Time').first().inputValue()).toBe('05:30');

    const inTokyo = (time: number) => new Date(time + 9 * HOUR).toISOString().slice(0, 16);
    const [date, time] = inTokyo(Date.now() - HOUR).split('T');
    await dialog.getByLabel('Until').fill(date);
    await dialog.getByLabel('Time').last().fill(time);
    await see(dialog, 'Nothing is left to recover in this period.');
    await dialog.getByLabel('Until').fill('2020-01-01');
    await see(dialog, 'The end must not be before the start.');

    await button(dialog, 'Cancel').click();
    await page.waitForURL((url) => url.search === '');
    expect(acme.received()).toEqual([]);

    await button(page, 'Dismiss').click();
    await page.getByText('Missed 1 event since').waitFor({ state: 'detached' });
    expect((await acme.api('GET', `/endpoints/${id}`)).missed).toBeNull();
  });

  test('the page says what went over the plan, and what a recovery left', async () => {
    await awayFromTheHoursEnd();
    const acme = await stage.addOrganization('korzen');
    const { id } = await acme.addEndpoint();
    const page = await acme.open();
    await acme.api('POST', `/endpoints/${id}/pause`);
    await acme.publish(10);
    await acme.api('POST', `/endpoints/${id}/resume`);
    await acme.publish(996);
    await see(page, '996 of 1,000 decisions this hour');

    const dialog = await fromMenu(page, 'Recover');
    await see(dialog, '4 decisions will be sent.');
    await see(dialog, '6 more are over the hourly limit');
    await button(dialog, 'Recover').click();
    await see(page, '6 decisions did not fit in the hourly limit');

    const delivered = () => acme.received().flatMap((request) => bodyOf(request).decisions);
    await expect.poll(delivered, PATIENCE).toHaveLength(1000);
    await acme.publish(7);
    await see(page, '7 decisions went over the limit this hour');
    await see(page, '7 dropped decisions not yet reported');
    await expectAccessible(page);
  }, 240_000);

  test('a member and support only read, without the URL’s path, and support may retry', async () => {
    const acme = await stage.addOrganization('kennmarq');
    const { id } = await acme.addEndpoint();
    await acme.api('POST', `/endpoints/${id}/rotate-secret`);
    stage.receiver.respond = () => 503;
    await acme.publish(1);

    async function expectReadOnly(page: Page, buttons: string[]) {
      const card = page.getByRole('region', { name: stage.receiver.origin, exact: true });
      await see(card, 'Next retry');
      await see(page, 'Read-only');
      expect(await card.getByRole('button').allInnerTexts()).toEqual(buttons);
      expect(await button(page, 'Add endpoint').count()).toBe(0);

      const polled = await (await page.waitForResponse(/reads\/setup/)).text();
      expect(polled).toContain(id);
      expect(polled + (await page.content())).not.toContain('token=private');

      await expectAccessible(page);
      for (const type of await page.locator('summary').all()) await type.click();
      await see(page, 'Example of check.blocked');
      await expectAccessible(page);
    }

    const member = await acme.openPortal('member');
    await expectReadOnly(member, []);
    await member.close();

    const link = await stage.installation.loginLink('support@vendor.example', 'support');
    const support = await openSignedIn(link);
    await visit(support, acme.setupUrl);
    await expectReadOnly(support, ['Retry now']);

    const before = acme.received().length;
    await button(support, 'Retry now').click();
    await see(support, '1 delivery gets an extra attempt now.');
    await expect.poll(() => acme.received().length, PATIENCE).toBeGreaterThan(before);
  });

  test('the holder of an owner’s portal link adds an endpoint, and retries it', async () => {
    const acme = await stage.addOrganization('kennmarq');
    const page = await acme.openPortal('owner');
    await button(page, 'Add endpoint').click();
    await page.keyboard.type(acme.url);
    await page.keyboard.press('Enter');
    expect(await takeSecret(page)).toMatch(/^whsec_/);

    stage.receiver.respond = () => 500;
    await acme.publish(1);
    await see(page, 'Next retry');
    stage.receiver.respond = () => 200;
    await button(page, 'Retry now').click();
    await see(page, 'Delivered (200)');
    await page.getByText('Failing since').waitFor({ state: 'detached' });

    const other = await stage.addOrganization('kennmarq');
    expect(await visit(page, other.setupUrl)).toBe(404);
  });
});
