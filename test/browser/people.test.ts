import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  describeInBrowser,
  expectAccessible,
  expectNoSidewaysScroll,
  hydrated,
  openSignedIn,
  PHONE,
  see,
  visit,
} from '../support/browser';
import { startInstallation, type Installation } from '../support/installation';
import { startMailServer, type MailServer } from '../support/mail-server';
import { actAsVendor, type Vendor } from './vendor';

const AWKWARD_NAME = `<script>alert(1)</script> ${'Langenaam'.repeat(15)}`;

async function chooseFor(page: Page, email: string, action: string) {
  await page.getByRole('button', { name: `Actions for ${email}` }).click();
  await page.getByRole('menuitem', { name: action }).click();
  return page.getByRole('dialog');
}

describeInBrowser("an organization's people", () => {
  let mail: MailServer;
  let site: Installation;
  let vendor: Vendor;

  beforeAll(async () => {
    mail = await startMailServer();
    site = await startInstallation({ env: { SMTP_URL: mail.url } });
    vendor = await actAsVendor(site);
  });

  afterAll(async () => {
    await site?.close();
    await mail?.stop();
  });

  async function openAsOwner(id: string, options?: Parameters<typeof openSignedIn>[1]) {
    await vendor.putOrganization(id, AWKWARD_NAME, [`${id}@example.com`]);
    const page = await openSignedIn(await site.loginLink(`${id}@example.com`), options);
    await visit(page, `/orgs/korzen/${id}/people`);
    return page;
  }

  test('an invitation that the mail server refuses is marked, and can be sent again', async () => {
    const email = 'jörg@example.com';
    const owner = await openAsOwner('refused');
    mail.refused.add(email);
    await owner.getByRole('button', { name: 'Invite someone' }).click();
    await owner.getByLabel('E-mail address').fill(email);
    await owner.keyboard.press('Enter');
    await see(owner, 'They have been invited.');
    await expect
      .poll(() => owner.reload().then(() => owner.getByText('Invitation not delivered').count()), {
        timeout: 20_000,
      })
      .toBe(1);
    await hydrated(owner);

    mail.refused.clear();
    const dialog = await chooseFor(owner, email, 'Send the invitation again');
    await dialog.getByRole('button', { name: 'Send invitation' }).click();
    await mail.waitForMail(email);
    await owner.getByText('Invitation not delivered').waitFor({ state: 'detached' });
  });

  test('an owner invites, promotes and removes someone, and each holds at the next request', async () => {
    const owner = await openAsOwner('shop');
    await owner.getByRole('button', { name: 'Invite someone' }).click();
    await owner.getByLabel('E-mail address').fill('shop@example.com');
    await owner.keyboard.press('Enter');
    await see(owner.getByRole('dialog'), 'This person is a member already.');
    await expectAccessible(owner);
    await owner.getByLabel('E-mail address').fill('colleague@example.com');
    await owner.keyboard.press('Enter');

    const colleague = await openSignedIn((await mail.waitForMail('colleague@example.com')).link);
    expect(await visit(colleague, '/orgs/korzen/shop/audit')).toBe(403);
    await visit(colleague, '/orgs/korzen/shop/people');
    expect(await colleague.getByRole('button', { name: /Invite|Actions|key/ }).count()).toBe(0);

    const roleDialog = await chooseFor(owner, 'colleague@example.com', 'Change role');
    await roleDialog.getByRole('radio', { name: 'Owner' }).check();
    await roleDialog.getByRole('button', { name: 'Save' }).click();
    await see(owner, 'The role was changed.');
    expect(await visit(colleague, '/orgs/korzen/shop/audit')).toBe(200);
    await see(colleague.getByRole('row', { name: 'Role changed' }), 'shop@example.com');
    await expectAccessible(colleague);

    await visit(colleague, '/orgs/korzen/shop/people');
    const stale = await chooseFor(colleague, 'shop@example.com', 'Remove');
    const removal = await chooseFor(owner, 'colleague@example.com', 'Remove');
    await removal.getByRole('button', { name: 'Remove' }).click();
    await owner.getByRole('row', { name: 'colleague@example.com' }).waitFor({ state: 'detached' });

    await stale.getByRole('button', { name: 'Remove' }).click();
    await see(stale, 'You are no longer signed in.');
  });

  test('the last owner stays, and all of it works by keyboard', async () => {
    const page = await openAsOwner('solo');
    const trigger = page.getByRole('button', { name: 'Actions for solo@example.com' });
    await trigger.press('Enter');
    await page.getByRole('menuitem', { name: 'Remove' }).press('Enter');
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).press('Enter');
    await see(page, 'An organization needs at least one owner.');

    await page.keyboard.press('Escape');
    await expect.poll(() => trigger.evaluate((button) => button.matches(':focus'))).toBe(true);

    for (const shortcut of ['/', 'Control+k']) {
      await trigger.press(shortcut);
      expect(await page.locator(':focus').getAttribute('name')).toBe('q');
    }
    await page.keyboard.type('a/b');
    await page.keyboard.press('Enter');
    await page.waitForURL('**/search?q=a%2Fb');
  });

  test('a read key is shown once, sees one organization, and stops when revoked', async () => {
    await vendor.putOrganization('other', 'Other', []);
    const page = await openAsOwner('keyed');
    await page.getByRole('button', { name: 'New read key' }).click();
    await page.getByRole('button', { name: 'Create key' }).click();
    await page.getByRole('button', { name: 'Copy Key' }).click();
    const key = await page.evaluate(() => navigator.clipboard.readText());
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Done' }).click();

    const list = () =>
      fetch(`${site.url}/api/v1/organizations`, { headers: { authorization: `Bearer ${key}` } });
    expect((await (await list()).json()).data).toMatchObject([{ id: 'keyed' }]);
    await page.getByRole('button', { name: 'Revoke' }).click();
    expect(await page.content()).not.toContain(key);
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
    await see(page, 'The key was revoked.');
    expect((await list()).status).toBe(401);
  });

  test('someone in two organizations switches between them on a phone, and loses one', async () => {
    await vendor.putOrganization('second', 'Second', ['first@example.com', 'stays@example.com']);
    const page = await openAsOwner('first', PHONE);
    await expectNoSidewaysScroll(page);
    await visit(page, '/orgs/korzen/first/audit');
    await see(page, AWKWARD_NAME);
    await expectNoSidewaysScroll(page);

    await page.getByRole('button', { name: 'Menu' }).click();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Switch organization' }).click();
    await page.getByRole('menuitemradio', { name: 'Second' }).click();
    await page.waitForURL('**/orgs/korzen/second/setup');
    expect(await page.getByRole('dialog').count()).toBe(0);

    await vendor.removeMember('second', 'first@example.com');
    expect(await visit(page, '/orgs/korzen/second/people')).toBe(404);
    await visit(page, '/');
    expect(page.url()).toBe(`${site.url}/orgs/korzen/first/setup`);
  });

  test("times are in the viewer's zone, and a chosen theme lasts", async () => {
    const page = await openAsOwner('tokyo', { timezoneId: 'Asia/Tokyo', colorScheme: 'light' });
    await visit(page, '/orgs/korzen/tokyo/audit');
    const time = page.locator('time').first();
    const at = new Date((await time.getAttribute('datetime'))!);
    await see(time, at.toLocaleTimeString('en-GB', { timeZone: 'Asia/Tokyo' }));
    expect(await time.getAttribute('title')).toContain(`${at.toISOString().slice(11, 23)} UTC`);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('menuitemradio', { name: 'Dark' }).click();
    await expect.poll(background, { timeout: 10_000 }).not.toBe(light);
    await page.reload();
    await hydrated(page);
    expect(await background()).not.toBe(light);
  });
});
