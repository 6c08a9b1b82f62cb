import type { Locator, Page, Route } from 'playwright-core';
import { expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { listEndpoints } from '@/lib/endpoints/read-endpoints';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { listKeys } from '@/lib/identity/keys/manage-keys';
import { addStaff, listStaff, removeStaff } from '@/lib/identity/people/staff';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { getOrganization } from '@/lib/organizations/read-organizations';
import { putOrganization } from '@/lib/organizations/put-organization';
import { organizationPath } from '@/lib/values/paths';
import { describeInBrowser, expectAccessible, see, visit } from '../support/browser';
import { button, fromMenu, PATIENCE, takeSecret } from './setup-stage';
import { sharedStage } from './stage';

const OPERATOR = 'operator@vendor.example';
const HOOKS = 'https://hooks.example.com';

/** Hands the page's next server action to `handle`, once the server has carried it out. */
async function interceptAnswer(page: Page, handle: (route: Route, answer) => Promise<void>) {
  let isDone = false;
  await page.route('**/*', async (route) => {
    if (isDone || !route.request().headers()['next-action']) return route.fallback();
    isDone = true;
    await handle(route, await route.fetch());
  });
}

const loseAnswer = (page: Page) => interceptAnswer(page, (route) => route.abort());

async function save(dialog: Locator) {
  await button(dialog, 'Save').click();
  await dialog.waitFor({ state: 'detached' });
}

async function fromRow(page: Page, row: string, item: string) {
  await button(page, `Actions for ${row}`).click();
  await page.getByRole('menuitem', { name: item }).click();
  return page.getByRole('dialog');
}

describeInBrowser('forms that two people use at once, or that lose an answer', () => {
  const { world, openAs } = sharedStage();
  const call = (service, ...input) => service(world.ctx, systemActor, ...input);
  const endpointsOf = async (organization) => (await call(listEndpoints, organization, {})).items;

  async function open(path: string, email = OPERATOR) {
    const page = await openAs(email, undefined, email === OPERATOR ? 'operator' : undefined);
    await visit(page, path);
    return page;
  }

  async function openEdit(page: Page) {
    await button(page, 'Edit').click();
    const dialog = page.getByRole('dialog');
    const rate = dialog.getByLabel('Requests a minute');
    if (!(await rate.isVisible())) await dialog.getByText('Advanced').click();
    return { dialog, rate, url: dialog.getByLabel('URL', { exact: true }) };
  }

  test('an owner builds a filter, and reads why it held an event back', async () => {
    const organization = await world.addOrganization('kennmarq');
    const publish = (bytes: number) =>
      world.publish(organization, { data: { mark_id: 'm', bytes } });
    await Promise.all([publish(5), publish(500)]);
    await world.addEndpoint(organization);
    const page = await open(organizationPath(organization, 'setup'), organization.ownerEmail);

    const { dialog } = await openEdit(page);
    await button(dialog, 'Add a condition').click();
    await dialog.locator('datalist option[value="error.code"]').waitFor({ state: 'attached' });
    await dialog.getByLabel('Field of condition 1').fill('bytes');
    await dialog.getByLabel('Comparison of condition 1').selectOption('is at least');
    await dialog.getByLabel('Value of condition 1').fill('1,000');
    await button(dialog, 'Save').click();
    await see(dialog, 'Condition 1 needs a number');
    await dialog.getByLabel('Value of condition 1').fill('99.000000000000000001');
    await see(dialog, '1 of your last 2 events of these types would pass.');
    await save(dialog);
    await see(page, 'Only if: bytes is at least 99.000000000000000001');

    await visit(page, `/events/${await publish(99)}`);
    await see(page, 'condition that bytes is at least 99.000000000000000001. Its bytes is 99.');
  });

  test('two people edit one endpoint, and one of them deletes it', async () => {
    const organization = await world.addOrganization('kennmarq');
    await world.addEndpoint(organization, { url: `${HOOKS}/old` });
    const setup = organizationPath(organization, 'setup');
    const [anna, ben] = await Promise.all([open(setup), open(setup, organization.ownerEmail)]);

    const [hers, his] = [await openEdit(anna), await openEdit(ben)];
    await hers.url.fill(`${HOOKS}/new`);
    await button(hers.dialog, 'Add a header').click();
    await anna.getByLabel('Name of header 1').fill('X-Key');
    await anna.getByLabel('Value of header 1').fill('hers');
    await save(hers.dialog);
    await his.rate.fill('600');
    await save(his.dialog);
    expect(await endpointsOf(organization)).toMatchObject([
      { url: `${HOOKS}/new`, headerNames: ['X-Key'], rateLimitPerMinute: 600 },
    ]);

    await see(anna, 'At most 600 requests');
    await see(ben, 'At most 600 requests');
    await Promise.all([openEdit(anna), openEdit(ben)]);
    await hers.url.fill(`${HOOKS}/newer`);
    await hers.rate.fill('10');
    await save(hers.dialog);
    await his.rate.fill('20');
    await button(his.dialog, 'Save').click();
    await see(his.dialog, 'Someone else changed this to “At most 10 requests a minute”');
    expect(await his.url.inputValue()).toBe(`${HOOKS}/newer`);
    expect(await endpointsOf(organization)).toMatchObject([{ rateLimitPerMinute: 10 }]);
    await expectAccessible(ben);
    await save(his.dialog);
    expect(await endpointsOf(organization)).toMatchObject([
      { url: `${HOOKS}/newer`, rateLimitPerMinute: 20 },
    ]);

    await openEdit(ben);
    await button(await fromMenu(anna, 'Delete'), 'Delete').click();
    await see(ben.getByRole('dialog'), 'This endpoint no longer exists');
    await see(anna, 'No endpoints yet');
    expect(await anna.getByRole('dialog').count()).toBe(0);
  });

  test('an owner whose answers get lost has one endpoint, and its secret', async () => {
    const organization = await world.addOrganization('kennmarq');
    const page = await open(organizationPath(organization, 'setup'), organization.ownerEmail);
    const dialog = page.getByRole('dialog');
    async function storedSecrets() {
      const rows = await world.ctx.db.endpointSecret.findMany({
        where: { endpoint: { organizationId: organization.id } },
        orderBy: { id: 'asc' },
      });
      return rows.map((row) => world.ctx.cipher.decrypt(row.secretEncrypted));
    }

    await button(page, 'Add endpoint').click();
    await page.getByLabel('URL', { exact: true }).fill(HOOKS);
    await loseAnswer(page);
    await button(dialog, 'Add endpoint').click();
    await see(dialog, 'the endpoint may have been added');
    await button(dialog, 'Add endpoint').click();
    const first = await takeSecret(page);
    expect(await storedSecrets()).toEqual([first]);

    await button(page, 'Make a new secret').click();
    await loseAnswer(page);
    await button(dialog, 'Make a new secret').click();
    await see(dialog, 'the secret may have changed');
    await button(dialog, 'Make a new secret').click();
    const second = await takeSecret(page);
    expect(await storedSecrets()).toEqual([first, second]);
  });

  test('no key is left that nobody saw', async () => {
    const page = await open('/admin/keys');
    const dialog = page.getByRole('dialog');
    const keyNames = async () => (await call(listKeys)).map(({ name }) => name);
    async function create(name: string) {
      await button(page, 'New key').click();
      await dialog.getByLabel('Name').fill(name);
      await button(dialog, 'Create key').click();
    }

    await loseAnswer(page);
    await create('seen');
    await see(dialog, 'No answer came');
    await button(dialog, 'Create key').click();
    const token = await dialog.getByRole('group', { name: 'Key', exact: true }).innerText();
    await button(dialog, 'Done').click();

    await loseAnswer(page);
    await create('lost');
    await see(dialog, 'No answer came');
    expect(await keyNames()).toContain('lost');
    await button(dialog, 'Cancel').click();
    await expect.poll(keyNames, PATIENCE).toEqual(['seen']);

    await interceptAnswer(page, async (route, response) => {
      await dialog.waitFor({ state: 'detached' });
      await route.fulfill({ response });
    });
    await create('slow');
    await expect.poll(keyNames, PATIENCE).toContain('slow');
    await button(dialog, 'Cancel').click();
    await expect.poll(keyNames, PATIENCE).toEqual(['seen']);
    expect(await authenticateKey(world.ctx, token.trim())).toMatchObject({ name: 'seen' });
  });

  test('a stale page of organizations undoes nothing, and the log keeps all', async () => {
    const shop = await world.addOrganization('korzen', { name: 'Shop', plan: 'trial' });
    const page = await open('/admin/organizations');
    const name = page.getByLabel('Name', { exact: true });

    await call(putOrganization, shop, { name: 'Shop', plan: 'pro' });
    const dialog = await fromRow(page, 'Shop', 'Edit');
    await name.fill('Store');
    await save(dialog);
    await see(page.getByRole('row', { name: 'Store' }), 'Pro');

    await call(deleteOrganization, shop);
    await fromRow(page, 'Store', 'Edit');
    await name.fill('Back again');
    await button(dialog, 'Save').click();
    await see(dialog, 'no longer exists');
    await button(dialog, 'Cancel').click();
    await page.getByRole('row', { name: 'Store' }).waitFor({ state: 'detached' });
    await expect(call(getOrganization, shop)).rejects.toMatchObject({ code: 'not_found' });

    const dutch = await openAs('support@vendor.example', { locale: 'nl' }, 'support');
    await visit(dutch, '/audit');
    const entries = dutch.getByRole('row', { name: shop.externalId });
    expect(await entries.count()).toBe(4);
    await see(entries, 'van ‘Shop’ naar ‘Store’');
    await see(entries, 'van ‘Proef’ naar ‘Pro’');
  });

  test('Add staff demotes nobody, and Change role brings nobody back', async () => {
    const second = { email: 'second@vendor.example', role: 'operator' };
    await call(addStaff, second);
    const page = await open('/admin/staff');
    const dialog = page.getByRole('dialog');

    await button(page, 'Add staff').click();
    await page.getByLabel('E-mail address').fill(second.email);
    await button(dialog, 'Add').click();
    await see(dialog, 'already on the staff');
    await button(dialog, 'Cancel').click();
    expect(await call(listStaff)).toContainEqual(second);

    // Closing the dialog refreshes the page, and that must be over before the row goes stale.
    await visit(page, '/admin/staff');
    await fromRow(page, second.email, 'Change role');
    await call(removeStaff, second.email);
    await button(dialog, 'Save').click();
    await see(dialog, 'no longer exists');
    expect((await call(listStaff)).map(({ email }) => email)).not.toContain(second.email);
  });

  test('an owner is asked whether a Logic Apps URL is a Teams workflow', async () => {
    const organization = await world.addOrganization('kennmarq');
    const page = await open(organizationPath(organization, 'setup'), organization.ownerEmail);
    const dialog = page.getByRole('dialog');
    const question = dialog.getByRole('group', { name: 'Is this a Teams workflow?' });

    await button(page, 'Add endpoint').click();
    expect(await question.count()).toBe(0);
    await dialog
      .getByLabel('URL', { exact: true })
      .fill('https://prod-1.westeurope.logic.azure.com/workflows/1/triggers/manual/paths/invoke');
    expect(await question.getByRole('radio', { name: /^No/ }).isChecked()).toBe(true);
    await question.getByRole('radio', { name: /^Yes/ }).check();
    await see(dialog, 'Preview in Teams');
    await button(dialog, 'Add endpoint').click();
    await see(dialog, 'The endpoint is added');
    expect(await endpointsOf(organization)).toMatchObject([{ format: 'teams' }]);
  });
});
