// The dashboard is on localhost and the vendor's page on 127.0.0.1, which are two sites.
import { once } from 'node:events';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Frame, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { vendorPageHtml } from '@/cli/demo/vendor-page';
import {
  describeInBrowser,
  expectAccessible,
  openPage,
  openSignedIn,
  see,
  signIn,
  visit,
} from '../support/browser';
import { createInstallation, type Installation } from '../support/installation';
import { createVisitor } from '../support/visitor';
import { actAsVendor, type Vendor } from './vendor';

const OWNER = 'owner@example.com';
const PATIENCE = { timeout: 20_000 };
const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><path d="M0 8 4 0 8 8z"/></svg>';
const brand = {
  logo: 'logo.svg',
  color: '#ffdd00',
  homeUrl: 'https://korzen.example/',
  supportUrl: 'mailto:help@korzen.example',
};

/** Frames the link in its query. */
async function startHost() {
  const server = createServer((request, response) => {
    const link = new URL(request.url!, 'http://host').searchParams.get('link') ?? '';
    response.setHeader('Content-Type', 'text/html').end(vendorPageHtml('Korzen', link));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { server, otherSite: `http://127.0.0.1:${port}`, sameSite: `http://localhost:${port}` };
}

async function blockThirdPartyCookies(page: Page) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Network.enable');
  await devTools.send('Network.setCookieControls', { enableThirdPartyCookieRestriction: true });
}

describeInBrowser("the portal, as the vendor's own", () => {
  let host: Awaited<ReturnType<typeof startHost>>;
  let unlisted: typeof host;
  let folder: string;
  let site: Installation;
  let vendor: Vendor;

  beforeAll(async () => {
    [host, unlisted] = await Promise.all([startHost(), startHost()]);
    folder = await mkdtemp(join(tmpdir(), 'postbode-test-'));
    await cp('products', folder, { recursive: true });
    const korzen = JSON.parse(await readFile('products/korzen.json', 'utf8'));
    const embedOrigins = [host.otherSite, host.sameSite];
    await writeFile(
      join(folder, 'korzen.json'),
      JSON.stringify({ ...korzen, brand, embedOrigins }),
    );
    await writeFile(join(folder, 'logo.svg'), LOGO);

    site = await createInstallation({
      env: { POSTBODE_PRODUCTS: folder, POSTBODE_ALLOWED_ORIGINS: host.otherSite },
    });
    await site.startWeb();
    vendor = await actAsVendor(site);
    await vendor.putOrganization('shop', 'Shop', [OWNER]);
  });

  afterAll(async () => {
    await site?.close();
    for (const each of [host, unlisted]) each?.server.close();
    await rm(folder, { recursive: true, force: true });
  });

  const portalLink = (email: string, options?: object) =>
    vendor.portalLink('shop', email, 'owner', options);

  async function frameIn(page: Page, origin: string, link: string): Promise<Frame> {
    await page.goto(`${origin}/?link=${encodeURIComponent(link)}`);
    return page.frames()[1]!;
  }

  async function showsSetup(frame: Frame) {
    await frame.waitForURL('**/orgs/korzen/shop/setup');
    await frame.locator('body[data-hydrated]').waitFor();
  }

  async function expectBrand(page: Page, name: string) {
    await expect.poll(() => page.title(), PATIENCE).toMatch(new RegExp(`${name}$`));
    await see(page, name);
    expect(await page.locator('body').innerText()).not.toMatch(/postbode/i);
  }

  const accentOf = (page: Page) =>
    page.evaluate(() => getComputedStyle(document.body).getPropertyValue('--color-accent'));

  test('a link outlives a fetch, opens without a click, and leads back to the vendor', async () => {
    const returnUrl = `${host.otherSite}/settings?tab=webhooks`;
    const link = await portalLink('top@example.com', { return_url: returnUrl, locale: 'nl-BE' });
    expect(await (await fetch(link)).text()).toContain('<html lang="nl"');

    const page = await openSignedIn(link);
    await expectBrand(page, 'Korzen');
    expect(await accentOf(page)).toContain('#ffdd00');
    const back = page.getByRole('link', { name: 'Terug naar Korzen' });
    expect(await back.getAttribute('href')).toBe(returnUrl);
    const icon = await page.locator('link[rel=icon]').getAttribute('href');
    expect(await (await fetch(site.url + icon)).text()).toBe(LOGO);
    await expectAccessible(page);

    expect(await visit(page, '/no-such-page')).toBe(404);
    await expectBrand(page, 'Korzen');

    await vendor.removeMember('shop', 'top@example.com');
    await visit(page, '/');
    await expectBrand(page, 'Korzen');
    expect(await back.getAttribute('href')).toBe(returnUrl);
  });

  test('a customer of two products sees the brand of each, and only staff see ours', async () => {
    const key = await site.createKey('kennmarq');
    await fetch(`${site.url}/api/v1/organizations/studio`, {
      method: 'PUT',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'Studio', plan: 'standard', owners: [OWNER] }),
    });
    const page = await openPage();
    await visit(page, `${site.url}/sign-in`);
    await expectBrand(page, 'Webhooks');
    await visit(page, '/orgs/kennmarq/studio/setup');
    await expectBrand(page, 'Kennmarq');

    const link = await site.loginLink(OWNER);
    await visit(page, link);
    await expectBrand(page, 'Korzen');
    await signIn(page, link);
    await page.getByRole('button', { name: 'Switch organization' }).click();
    await page.getByRole('menuitemradio', { name: 'Studio' }).click();
    await page.getByRole('link', { name: 'Kennmarq', exact: true }).waitFor();
    await expectBrand(page, 'Kennmarq');
    expect(await accentOf(page)).not.toContain('#ffdd00');

    await signIn(page, await site.loginLink('support@vendor.example', 'support'));
    await visit(page, '/orgs/korzen/shop/setup');
    expect(await page.title()).toMatch(/Postbode$/);
  });

  test('in a frame on another site it works, grows with its content, and tells of its end', async () => {
    const page = await openPage();
    await blockThirdPartyCookies(page);
    const link = await portalLink('framed@example.com', { theme: 'dark' });
    let frame = await frameIn(page, host.otherSite, link);
    await showsSetup(frame);
    const keepsThirdPartyCookie = await frame.evaluate(() => {
      document.cookie = 'third=party; SameSite=None; Secure';
      return document.cookie.includes('third=party');
    });
    expect(keepsThirdPartyCookie).toBe(false);
    expect(await frame.locator('html').getAttribute('data-theme')).toBe('dark');
    expect(await frame.getByRole('button', { name: 'Account' }).count()).toBe(0);

    const spareHeight = () =>
      frame.evaluate(() => innerHeight - Math.ceil(document.body.getBoundingClientRect().height));
    await expect.poll(spareHeight, PATIENCE).toBe(0);
    await frame.getByRole('link', { name: 'Deliveries' }).click();
    const download = page.waitForEvent('download');
    await frame.getByRole('link', { name: 'CSV' }).click();
    expect(await readFile(await (await download).path(), 'utf8')).toContain('status');
    await expect.poll(spareHeight, PATIENCE).toBe(0);

    // The host shows the same link again, as after Back.
    frame = await frameIn(page, host.otherSite, link);
    await showsSetup(frame);
    await expect.poll(spareHeight, PATIENCE).toBe(0);
    await page.evaluate(() => scrollTo(0, 450));
    await frame.getByRole('button', { name: 'Add endpoint' }).click({ delay: 100 });
    const dialog = frame.getByRole('dialog');
    const hiddenHeight = () => dialog.evaluate((each) => each.scrollHeight - each.clientHeight);
    await expect.poll(hiddenHeight, PATIENCE).toBe(0);
    // It opens where the visitor is looking, and not at the frame's top.
    expect(await page.evaluate(() => scrollY)).toBe(450);
    expect((await dialog.boundingBox())!.y).toBeGreaterThan(0);
    await page.keyboard.type(`${host.otherSite}/webhooks`);
    await page.keyboard.press('Enter');
    await see(dialog, 'This secret is shown only once');

    expect(await page.getByRole('alert').isVisible()).toBe(false);
    await vendor.removeMember('shop', 'framed@example.com');
    await see(page, "The portal's session has ended");
    await see(frame.locator('main'), 'Your session has ended');

    frame = await frameIn(page, host.otherSite, link);
    await see(frame.locator('main'), 'This link no longer works');
    await see(page, "The portal's session has ended");
  });

  test('a browser that keeps no cookie in the frame is offered a tab', async () => {
    const page = await openPage();
    await page.addInitScript(`if (parent !== window)
      Object.defineProperty(document, 'cookie', { get: () => '', set() {} })`);
    const frame = await frameIn(page, host.otherSite, await portalLink('tab@example.com'));
    const opening = page.context().waitForEvent('page');
    await frame.getByRole('link', { name: 'Open in a new tab' }).click();
    await showsSetup((await opening).mainFrame());
  });

  test('an origin that is not listed shows nothing, and uses no link up', async () => {
    const page = await openPage();
    const refusals: string[] = [];
    page.on('console', (message) => refusals.push(message.text()));
    const link = await portalLink('unlisted@example.com');
    await frameIn(page, unlisted.otherSite, link);
    await vi.waitFor(() => expect(refusals.join()).toContain('frame-ancestors'), PATIENCE);

    await showsSetup(await frameIn(page, host.otherSite, link));
  });

  test('a frame on our own site ends when staff sign in beside it', async () => {
    const page = await openPage();
    const frame = await frameIn(page, host.sameSite, await portalLink('near@example.com'));
    await showsSetup(frame);

    const tab = await page.context().newPage();
    await signIn(tab, await site.loginLink('operator@vendor.example', 'operator'));
    await page.bringToFront();
    await see(page, "The portal's session has ended");
    expect(await frame.getByRole('navigation').count()).toBe(0);
  });

  test('only the pages of a portal session may be framed', async () => {
    const [portal, user, stranger] = [1, 2, 3].map(() => createVisitor(site.url));
    await portal!.useLink(await portalLink('policy@example.com'));
    await user!.useLink(await site.loginLink(OWNER));
    const userLink = new URL(await site.loginLink(OWNER));
    async function framersOf(visitor: typeof portal, target: string) {
      const { headers } = await visitor!.open(target);
      const framers = /frame-ancestors (.*)/.exec(String(headers['content-security-policy']))![1];
      expect(headers['x-frame-options']).toBe(framers === "'none'" ? 'DENY' : undefined);
      return framers;
    }

    expect(await framersOf(portal, '/events')).toBe(`${host.otherSite} ${host.sameSite}`);
    expect(await framersOf(portal, '/sign-in?error=failed')).toBe("'none'");
    expect(await framersOf(portal, userLink.href)).toBe("'none'");
    expect(await framersOf(user, '/orgs/korzen/shop/setup')).toBe("'none'");
    expect(await framersOf(stranger, '/sign-in?product=korzen')).toBe("'none'");
    expect(await framersOf(stranger, '/sign-in/portal/kennmarq')).toBe("'none'");
    const { html } = await stranger!.open(`/sign-in/portal/korzen${userLink.search}`);
    expect(html).toContain('This link no longer works');

    await vendor.removeMember('shop', 'policy@example.com');
    expect(await framersOf(portal, '/sign-in?account=own')).toBe("'none'");
  });
});
