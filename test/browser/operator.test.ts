import { execSync } from 'node:child_process';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import {
  describeInBrowser,
  expectAccessible,
  openPage,
  openSignedIn,
  see,
  visit,
} from '../support/browser';
import { testCa } from '../support/certificates';
import { createInstallation } from '../support/installation';
import { startReceiver } from '../support/receiver';
import { actAsVendor } from './vendor';

async function emptyInstallation() {
  const site = await createInstallation();
  onTestFinished(() => site.close());
  return site;
}

async function createOrganization(page: Page, id: string) {
  await page.getByRole('button', { name: 'New organization' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Product').selectOption('Korzen');
  await dialog.getByLabel('Id', { exact: true }).fill(id);
  await dialog.getByLabel('Name').fill("Baker's shop");
  await dialog.getByRole('button', { name: 'Create' }).click();
  return dialog;
}

describeInBrowser("the operator's pages", () => {
  test('an empty installation leads its first operator to a first delivery', async () => {
    const site = await emptyInstallation();
    const receiver = await startReceiver();
    onTestFinished(() => receiver.close());
    const env = {
      PORT: new URL(site.url).port,
      POSTBODE_ALLOWED_ORIGINS: receiver.origin,
      NODE_EXTRA_CA_CERTS: testCa().path,
    };
    const start = site.spawn(['start'], { env });
    const [link] = await start.waitForOutput(/http:\S+token=\w+/);

    const page = await openPage();
    await visit(page, link);
    await page.getByLabel('E-mail address').fill('operator');
    await page.getByRole('button', { name: 'Sign in' }).click();
    await see(page, 'Enter an e-mail address such as');
    await expectAccessible(page);
    await page.getByLabel('E-mail address').fill('operator@example.com');
    await page.keyboard.press('Enter');
    await see(page, 'Four steps to your first delivery');
    await see(page, 'E-mail cannot be sent');
    await expectAccessible(page);

    await createOrganization(page, 'shop');
    await see(page.locator('[aria-current=step]'), 'Add an endpoint');
    const again = await createOrganization(page, 'shop');
    await see(again, 'already has an organization with this id');
    await expectAccessible(page);
    await page.keyboard.press('Escape');

    await page.getByRole('link', { name: 'Add an endpoint' }).click();
    await page.getByRole('button', { name: 'Add endpoint' }).click();
    await page.getByLabel('URL', { exact: true }).fill(`${receiver.origin}/hooks`);
    await page.keyboard.press('Enter');
    await see(page, 'This secret is shown only once');

    await visit(page, '/');
    await page.getByRole('link', { name: 'Create a key' }).click();
    await page.getByRole('button', { name: 'New key' }).click();
    await page.getByLabel('Product').selectOption('Korzen');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Create key' }).click();
    const command = await page.getByRole('group', { name: 'Try it' }).innerText();
    const answer = execSync(command, { env: { PATH: process.env.PATH } as never, stdio: 'pipe' });
    expect(JSON.parse(String(answer)).id).toMatch(/^evt_/);
    await page.getByRole('button', { name: 'Done' }).click();
    await expectAccessible(page);

    await visit(page, '/deliveries');
    await see(page.getByRole('row', { name: 'Batch of 1' }), 'Delivered');
    expect(receiver.requests).toHaveLength(1);

    await visit(page, '/admin/alerts');
    await page.getByRole('button', { name: 'New alert endpoint' }).click();
    await page.getByLabel('URL', { exact: true }).fill(`${receiver.origin}/on-call`);
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await see(page, /whsec_\w+/);
    await page.getByRole('button', { name: 'Done' }).click();
    await page.getByRole('button', { name: 'Send a test' }).click();
    await see(page.getByRole('table', { name: 'Latest alerts' }), 'Delivered');
    expect(receiver.requests.at(-1)?.path).toBe('/on-call');
    await page.getByRole('table', { name: 'Latest alerts' }).getByRole('link').click();
    await see(page, /This is a test from Postbode/);
  }, 240_000);

  test('an operator changes and deletes an organization, which support can only look at', async () => {
    const site = await emptyInstallation();
    await site.startWeb();
    await (await actAsVendor(site)).putOrganization('shop', 'Shop', []);
    const page = await openSignedIn(await site.loginLink('operator@example.com', 'operator'));

    await page.getByRole('button', { name: 'Actions for Shop' }).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await page.getByLabel('Name', { exact: true }).fill('Store');
    await page.getByLabel('Plan').selectOption('pro');
    await page.getByLabel('Add owners').fill('owner@example.com, second@example.com');
    await page.getByRole('button', { name: 'Save' }).click();
    await see(page.getByRole('row', { name: 'Store' }), 'Pro');

    await visit(page, '/admin/staff');
    await page.getByRole('button', { name: 'Add staff' }).click();
    await page.getByLabel('E-mail address').fill('support@example.com');
    await page.keyboard.press('Enter');
    await see(page.getByRole('row', { name: 'support@example.com' }), /^Support$/);
    await expectAccessible(page);

    const support = await openSignedIn(await site.loginLink('support@example.com'));
    await visit(support, '/admin/organizations');
    await see(support, 'Store');
    expect(await support.getByRole('button', { name: /New|Actions/ }).count()).toBe(0);
    await visit(support, '/orgs/korzen/shop/people');
    await see(support, 'second@example.com');
    await expectAccessible(support);
    expect(await visit(support, '/admin/keys')).toBe(403);
    expect(await visit(support, '/admin/staff')).toBe(403);
    expect(await visit(support, '/admin/alerts')).toBe(403);

    await visit(page, '/admin/organizations?q=sto');
    await page.getByRole('button', { name: 'Actions for Store' }).click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await page.getByRole('button', { name: 'Delete' }).click();
    await see(page, 'That is not this organization’s id.');
    await page.getByLabel('Type shop to confirm').fill('shop');
    await page.keyboard.press('Enter');
    await see(page, 'No organization has that in its name or id');

    await visit(support, '/audit');
    await see(support.getByRole('row', { name: 'Organization deleted' }), 'operator@example.com');
    await expectAccessible(support);
  });
});
