import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test, vi } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { publishEvent } from '@/lib/publishing/publish-events';
import * as stories from '../history/stories';
import { describeInBrowser, expectAccessible, see, visit } from '../support/browser';
import { sharedStage } from './stage';

async function searchFor(page: Page, pasted: string) {
  await page.keyboard.press('/');
  await page.keyboard.insertText(pasted);
  await page.keyboard.press('Enter');
}

const rowsOn = (page: Page) => page.locator('tbody tr').count();

describeInBrowser('answering a ticket', () => {
  const { world, workNow, openAs, openAsSupport } = sharedStage();
  let failed: stories.Story;

  beforeAll(async () => {
    failed = await stories.failed(world);
    await workNow();
  });

  test('support goes from a pasted reference to the reason, and resends', async () => {
    const { receiver, bodies } = failed.endpoint;
    const page = await openAsSupport();
    await searchFor(page, ` “${bodies()[0].data.mark_id}” `);
    await see(page, 'Not delivered: all 8 attempts failed');
    await see(page, 'The endpoint answered with status 500.');
    expect(new URL(page.url()).pathname).toBe(`/events/${failed.eventId}`);

    receiver.respond = () => 200;
    await page.getByRole('button', { name: 'Resend' }).click();
    await see(page, 'It is being sent again.');
    await workNow();
    await see(page, 'Delivered on the 9th attempt');
    expect(receiver.requests[8].body).toEqual(receiver.requests[0].body);
  });

  test('Retry now makes an extra attempt', async () => {
    const { organization, endpoint } = await stories.customer(world, 'kennmarq');
    const page = await openAsSupport();
    endpoint.receiver.respond = () => 503;
    const eventId = await world.publish(organization);
    await workNow();

    await visit(page, `/events/${eventId}`);
    await page.getByRole('link', { name: 'View delivery' }).click();
    await see(page, 'Every attempt sends these same bytes.');
    endpoint.receiver.respond = () => 200;
    await page.getByRole('button', { name: 'Retry now' }).click();
    await see(page, 'An extra attempt is on its way.');
    await workNow();
    await see(page, 'Delivered on the 2nd attempt');
  });

  test('Resend is refused during a pause, and works twice after it', async () => {
    const { organization, endpoint } = await stories.customer(world, 'kennmarq');
    const eventId = await world.publish(organization);
    await workNow();
    const page = await openAs(organization.ownerEmail);
    // Without news the page keeps its button, as it does for a moment after any pause.
    await page.route('**/api/reads/**', (route) => route.abort());
    await visit(page, `/events/${eventId}`);
    const resend = page.getByRole('button', { name: 'Resend' });

    await pauseEndpoint(world.ctx, systemActor, endpoint.id);
    await resend.click();
    await see(page, /endpoint is paused/);
    await see(page, 'This page cannot be refreshed right now');
    await page.unrouteAll();

    await resumeEndpoint(world.ctx, systemActor, endpoint.id);
    for (const count of [2, 3]) {
      await resend.click();
      await see(page, 'and now being sent again');
      await workNow();
      await see(page, 'Delivered on the 1st attempt, and again');
      expect(endpoint.receiver.requests).toHaveLength(count);
    }
  });

  test('what was published during a pause is found, and what was refused, and a miss says why', async () => {
    const { organization, endpoint } = await stories.customer(world, 'kennmarq');
    await pauseEndpoint(world.ctx, systemActor, endpoint.id);
    await world.publish(organization, { data: { mark_id: 'm_paused' } });
    const refused = world.publish(organization, { type: 'mark.lost', data: { mark_id: 'm_lost' } });
    await expect(refused).rejects.toThrow();

    const page = await openAsSupport();
    await searchFor(page, 'm_paused');
    await see(page, 'Not sent: the endpoint was paused since');
    await see(page, 'Resume it in Set-up, and then recover what it missed.');

    await searchFor(page, 'm_lost');
    await see(page, 'The product has no such type');
    await expectAccessible(page);

    await visit(page, '/search?q=a%00b');
    await see(page, 'Korzen publishes only bot and bot_high.');
    await see(page, 'decisions are kept for 30 days.');
  });

  test('an owner goes from an event that a pause held back to its delivery', async () => {
    const { organization, endpoint } = await stories.customer(world, 'kennmarq');
    await pauseEndpoint(world.ctx, systemActor, endpoint.id);
    const [, eventId] = await world.publishMany(organization, 2);
    await resumeEndpoint(world.ctx, systemActor, endpoint.id);

    const page = await openAs(organization.ownerEmail);
    await searchFor(page, eventId);
    await page.getByRole('link', { name: 'Recover' }).click();
    const dialog = page.getByRole('dialog');
    await see(dialog, '2 events will be sent.');
    await dialog.getByRole('button', { name: 'Recover' }).click();
    await see(page, 'The recovery has started.');
    await workNow();

    await visit(page, `/events/${eventId}`);
    await see(page, 'Delivered on the 1st attempt');
  });

  test('a body is on screen digit for digit, and markup anywhere stays text', async () => {
    const markup = '<script>alert(1)</script><img src=x>';
    const organization = await world.addOrganization('kennmarq', { name: markup });
    const { receiver } = await world.addEndpoint(organization);
    receiver.respond = (_request, response) => void response.writeHead(404).end(`${markup} /hooks`);
    const numbers = '{"b":1,"2":0,"f":1.10,"e":1e400,"n":9007199254740993}';
    const data = `{"mark_id":"${markup}","manifest":${numbers},"format":"a\\u0000b  ñ😊"}`;
    const { id } = await publishEvent(
      world.ctx,
      world.key('kennmarq'),
      `{"organization":"${organization.externalId}","type":"mark.completed","data":${data}}`,
    );
    await workNow();

    const page = await openAsSupport();
    await visit(page, `/events/${id}`);
    const shown = await page.getByRole('group', { name: 'data' }).innerText();
    expect(shown.replace(/\n\s*/g, '').replaceAll('": ', '":')).toBe(data);
    await page.getByRole('link', { name: markup }).waitFor();
    await page.getByRole('button', { name: 'Contents of line 1', exact: true }).click();
    await see(page.getByRole('group', { name: 'data' }), /^\{ … \}$/);

    await page.getByRole('link', { name: 'View delivery' }).click();
    await see(page.getByRole('group', { name: 'Start of the answer' }), markup);
    await page.getByRole('button', { name: 'Show exact' }).click();
    const body = await page.getByRole('group', { name: /^JSON/ }).innerText();
    expect(body).toBe(receiver.requests[0].body.toString());
    expect(await page.locator('main').locator('img, script').count()).toBe(0);
    expect(await page.content()).not.toContain('/hooks');
  });

  test('the list keeps its filters in the URL, pages, refreshes and downloads', async () => {
    const { organization } = await stories.customer(world, 'kennmarq');
    const broken = await world.addEndpoint(organization, { event_types: ['mark.failed'] });
    broken.receiver.respond = () => 500;
    await world.publishMany(organization, 52);
    await world.publish(organization, { type: 'mark.failed' });
    await workNow();

    const page = await openAsSupport({ timezoneId: 'Asia/Tokyo' });
    const expectRows = (count) => vi.waitUntil(async () => (await rowsOn(page)) === count, 20_000);
    await visit(page, '/deliveries');
    await page.getByLabel('Organization').selectOption(`kennmarq/${organization.externalId}`);
    await page.getByLabel('Type').selectOption('mark.completed');
    await page.waitForURL(/organization=org-.*type=mark.completed/);
    await page.getByRole('link', { name: 'Older' }).click();
    await expectRows(2);

    await page.getByLabel('Type').selectOption('');
    await page.getByLabel('Endpoint').selectOption(broken.id);
    await page.getByLabel('Status').selectOption('pending');
    await page.getByLabel('From').fill('2020-02-02');
    await page.waitForURL((url) => url.searchParams.get('from') === '2020-02-01T15:00:00.000Z');
    await page.getByLabel('Time').first().fill('09:00');
    await page.waitForURL((url) => url.searchParams.get('from') === '2020-02-02T00:00:00.000Z');
    await visit(page, page.url());
    expect(await page.getByLabel('Status').inputValue()).toBe('pending');
    expect(await page.getByLabel('From').inputValue()).toBe('2020-02-02');
    expect(await page.getByLabel('Time').first().inputValue()).toBe('09:00');
    await expectRows(1);

    await page.getByRole('button', { name: 'Period' }).click();
    await page.getByRole('menuitem', { name: 'Last 7 days' }).click();
    await page.waitForURL((url) => !url.searchParams.get('from')!.startsWith('2020'));
    const daysBack =
      (Date.now() - Date.parse(new URL(page.url()).searchParams.get('from')!)) / 864e5;
    expect(daysBack).toBeCloseTo(7, 1);

    const newer = await world.publish(organization, { type: 'mark.failed' });
    await expectRows(2);

    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download CSV' }).click();
    const download = await downloading;
    const lines = (await text(await download.createReadStream())).trimEnd().split('\r\n');
    expect(download.suggestedFilename()).toMatch(/^deliveries-[\d-]{10}\.csv$/);
    expect(lines).toHaveLength(3);
    expect(lines[1]).toContain(newer);
  });

  test('a stranger gets neither a download nor a read', async () => {
    const page = await openAsSupport();
    for (const path of ['/events/export', '/deliveries/export', '/api/reads/events']) {
      expect((await fetch(new URL(path, page.url()))).status, path).toBe(401);
    }
  });
});
