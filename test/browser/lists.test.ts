import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { putOrganization } from '@/lib/organizations/put-organization';
import * as stories from '../history/stories';
import { describeInBrowser, expectAccessible, see, visit } from '../support/browser';
import { sharedStage } from './stage';

const STALE = 'This page cannot be refreshed right now';

const sidebarOf = (page: Page) => page.getByRole('navigation', { name: 'Main navigation' });

describeInBrowser('numbers and lists', () => {
  const { world, workNow, openAs, openAsSupport } = sharedStage();
  let failed: stories.Story;

  beforeAll(async () => {
    failed = await stories.failed(world);
    await world.addOrganization('korzen');
    await workNow();
  });

  test('every table of a page follows a resend', async () => {
    const page = await openAsSupport();
    await visit(page, `/endpoints/${failed.endpoint.id}?range=week`);
    const figure = page.locator('dl > div', { hasText: 'Failed deliveries' });
    await see(figure, /^1$/);
    const latest = page.getByRole('table', { name: 'Deliveries' });
    const path = await latest.getByRole('link').getAttribute('href');

    const other = await page.context().newPage();
    await visit(other, new URL(path!, page.url()).href);
    failed.endpoint.receiver.respond = () => 200;
    await other.getByRole('button', { name: 'Resend' }).click();
    await see(other.getByRole('table', { name: 'Event' }), 'Pending');
    await workNow();

    await see(other.getByRole('table', { name: 'Event' }), 'Delivered');
    await see(latest, 'Delivered');
    await see(figure, /^0$/);
  });

  test('the overview leads from a cause to its attempts, and resumes many endpoints', async () => {
    const [byHand, ...byFailures] = [
      await stories.paused(world),
      await stories.paused(world),
      await stories.paused(world),
    ];
    await world.ctx.db.endpoint.updateMany({
      where: { id: { in: byFailures.map(({ endpoint }) => endpoint.id) } },
      data: { pauseReason: 'failures' },
    });
    const stillPaused = () =>
      world.ctx.db.endpoint.findMany({ where: { pausedAt: { not: null } } });
    const page = await openAs('operator@vendor.example', {}, 'operator');
    const dialog = page.getByRole('dialog');
    async function resume(button: string, result: string) {
      await page.getByRole('button', { name: button }).click();
      await dialog.getByRole('button', { name: 'Resume' }).click();
      await see(dialog, result);
      await dialog.getByRole('button', { name: 'Done' }).click();
    }

    await visit(page, '/overview?range=week');
    await resume('Resume 2 paused by failures', '2 endpoints are resumed');
    expect(await stillPaused()).toMatchObject([{ id: byHand.endpoint.id }]);
    await see(page, /failing, 1 paused/);
    await page.getByRole('checkbox').check();
    await resume('Resume 1 selected', '1 endpoint is resumed');
    expect(await stillPaused()).toEqual([]);

    await page.getByRole('link', { name: /^Status 500/ }).click();
    await see(page.getByRole('table', { name: 'Failed attempts' }), 'Attempt 8');
  });

  test('a page says so while the browser is offline', async () => {
    const page = await openAsSupport();
    await page.waitForURL('**/overview');
    await page.context().setOffline(true);
    await see(page, STALE);
    await page.context().setOffline(false);
    await page.getByText(STALE).waitFor({ state: 'hidden' });
  });

  test("the overview says so while a worker's own network seems down", async () => {
    const page = await openAsSupport();
    const now = new Date();
    // A report from the future keeps this worker alive for the whole test.
    const seenAt = new Date(now.getTime() + 3_600_000);
    const times = { startedAt: now, seenAt, networkDownSince: now };
    await world.ctx.db.workerPresence.create({
      data: { id: crypto.randomUUID(), host: 'worker-1', sendsMail: true, ...times },
    });
    await see(page, 'failed attempts do not count');
  });

  test('a link that names nothing is not found, and a filter that cannot match is cleared', async () => {
    const page = await openAsSupport();
    const unknownId = crypto.randomUUID();
    for (const path of [
      '/events?product=korzen&organization=nobody',
      '/deliveries?product=nothing',
      `/deliveries?endpoint=${unknownId}`,
      `/events?delivery=${unknownId}`,
    ]) {
      expect(await visit(page, path), path).toBe(404);
    }

    await visit(page, '/events?type=mark.completed&from=2020-02-02');
    expect(await page.getByLabel('Time').first().inputValue()).toBe('00:00');
    await see(page.getByRole('table'), 'Kennmarq');
    await page.getByLabel('Organization').selectOption('korzen/');
    await page.waitForURL(
      ({ searchParams }) => searchParams.has('product') && !searchParams.has('type'),
    );
    expect(await page.getByLabel('Type').inputValue()).toBe('');
  });

  test('the sidebar follows a link and a change of role, and a lost list says so', async () => {
    const first = await world.addOrganization('korzen', { name: 'Aardvark' });
    const second = await stories.customer(world, 'kennmarq');
    const owners = [first.ownerEmail];
    await putOrganization(world.ctx, systemActor, second.organization, {
      name: 'Zebra',
      plan: 'standard',
      owners,
    });

    const page = await openAs(first.ownerEmail);
    await see(sidebarOf(page), 'Aardvark');
    await visit(page, `/endpoints/${second.endpoint.id}`);
    await see(sidebarOf(page), 'Zebra');

    const where = { organizationId: second.organization.id, user: { email: first.ownerEmail } };
    await world.ctx.db.membership.updateMany({ where, data: { role: 'member' } });
    await sidebarOf(page).getByRole('link', { name: 'Deliveries' }).click();
    await sidebarOf(page).getByRole('link', { name: 'Audit log' }).waitFor({ state: 'hidden' });
    await see(page, 'Nothing here yet');

    await world.ctx.db.membership.deleteMany({ where });
    await see(page, 'Page not found');
    await see(sidebarOf(page), 'Aardvark');
  });

  test('long lists give their totals, and lead to their last rows', async () => {
    const createdAt = world.clock.now();
    await world.ctx.db.organization.createMany({
      data: Array.from({ length: 310 }, (_, index) => ({
        productId: 'kennmarq',
        externalId: `shop-${index}`,
        name: `Shop ${100 + index}`,
        plan: 'standard',
        createdAt,
      })),
    });
    const { origin } = await world.addReceiver(() => 503);
    for (let index = 0; index < 64; index++) {
      const shop = { productId: 'kennmarq', externalId: `shop-${index % 4}` };
      await createEndpoint(world.ctx, systemActor, shop, { url: `${origin}/${index}` });
      if (index >= 60) await world.publish(shop);
    }
    await workNow();
    const future = { at: '2099-01-01T00:00:00Z', idempotency_key: 'order-9' };
    await expect(world.publish(failed.organization, future)).rejects.toThrow();

    const page = await openAsSupport();
    await see(page, 'at: is more than 5 minutes ahead');
    const pager = page.getByRole('navigation', { name: 'Pages of Failing endpoints' });
    await pager.getByRole('link', { name: 'Next' }).click();
    await see(pager, '51–64 of 64');
    const rows = page.getByRole('table', { name: 'Failing endpoints' }).getByText('Kennmarq');
    expect(await rows.count()).toBe(14);
    await expectAccessible(page);

    await visit(page, '/search?q=shop&organizations=99');
    await see(page, '301–310 of 310');
    await see(page, 'Shop 409');

    await visit(page, '/admin/organizations?q=shop');
    await see(page, '310 in all');

    await visit(page, '/deliveries');
    await page.getByLabel('Find by name or id').fill('shop 409');
    await page.getByLabel('Organization').selectOption({ label: 'Shop 409' });
    await page.waitForURL(/organization=shop-309/);
  });
});
