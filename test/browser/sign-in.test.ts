import pg from 'pg';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '@/lib/platform/free-port';
import errors from '@/messages/en/errors.json';
import {
  describeInBrowser,
  expectAccessible,
  hydrated,
  openPage,
  openSignedIn,
  see,
  signIn,
  visit,
} from '../support/browser';
import { startInstallation, type Installation } from '../support/installation';
import { startMailServer, type MailServer } from '../support/mail-server';
import { startOidcServer } from '../support/oidc-server';
import { startReverseProxy } from '../support/reverse-proxy';
import { actAsVendor, type Vendor } from './vendor';

const PEOPLE = '/orgs/korzen/shop/people';

describeInBrowser('signing in, behind a proxy that drops the port', () => {
  let proxy: Awaited<ReturnType<typeof startReverseProxy>>;
  let oidc: Awaited<ReturnType<typeof startOidcServer>>;
  let mail: MailServer;
  let site: Installation;
  let vendor: Vendor;

  beforeAll(async () => {
    const port = await freePort();
    proxy = await startReverseProxy(port);
    oidc = await startOidcServer(proxy.url);
    mail = await startMailServer();
    const env = { PORT: String(port), PUBLIC_URL: proxy.url, SMTP_URL: mail.url, ...oidc.env };
    site = await startInstallation({ env });
    vendor = await actAsVendor(site);
    await vendor.putOrganization('shop', 'Shop', ['owner@example.com', 'dutch@example.com']);
    await vendor.putOrganization('bank', 'Bank', ['bank@example.com']);
  });

  afterAll(async () => {
    await site?.close();
    await mail?.stop();
    oidc?.close();
    proxy?.close();
  });

  async function askForLink(page: Page, email: string) {
    await page.getByLabel('E-mail address').fill(email);
    await page.getByRole('button', { name: 'Send me a link' }).click();
  }

  test('a deep link survives the mail, a scanner does not use the link up, and it works once', async () => {
    const page = await openPage();
    await visit(page, `${site.url}${PEOPLE}?from=ticket#part`);
    await expectAccessible(page);
    await askForLink(page, ' Owner@Example.com ');
    const { link } = await mail.waitForMail('owner@example.com');

    expect(await visit(await openPage(), link)).toBe(200);
    await signIn(page, link);
    expect(page.url()).toBe(`${proxy.url}${PEOPLE}?from=ticket#part`);

    const latecomer = await openPage();
    await visit(latecomer, link);
    await see(latecomer, 'This link no longer works');
  });

  test('the form answers a stranger alike, and keeps a mistyped address', async () => {
    const page = await openPage();
    await visit(page, `${site.url}/sign-in`);
    await askForLink(page, 'stranger at example.com');
    await see(page, 'Enter an e-mail address such as');
    expect(await page.getByLabel('E-mail address').inputValue()).toBe('stranger at example.com');

    await askForLink(page, 'stranger@example.com');
    await see(page, 'If stranger@example.com has access, a sign-in link is on its way.');
    await page.getByRole('button', { name: 'Use another address' }).click();
    await askForLink(page, 'bank@example.com');
    await see(page, 'If bank@example.com has access, a sign-in link is on its way.');

    await mail.waitForMail('bank@example.com');
    expect(mail.messagesTo('stranger@example.com')).toEqual([]);
  });

  test('a link that names another site opens the start page', async () => {
    const elsewhere = `//127.0.0.1:${new URL(proxy.url).port}/healthz`;
    const link = `${await site.loginLink('owner@example.com')}&next=${encodeURIComponent(elsewhere)}`;
    const page = await openSignedIn(link);
    expect(page.url()).toBe(`${proxy.url}/orgs/korzen/shop/setup`);
  });

  test('at another address than PUBLIC_URL, a notice leads to the same page there', async () => {
    const link = await site.loginLink('owner@example.com');
    const page = await openPage();
    const notice = page.getByRole('status').filter({ hasText: 'PUBLIC_URL' });
    await visit(page, `${site.web.url}/sign-in`);
    await see(notice, 'Signing in does not work at this address');
    await expectAccessible(page);

    await visit(page, link.replace(site.url, site.web.url));
    await notice.getByRole('link', { name: site.url }).click();
    await page.waitForURL(link);
    await hydrated(page);
    expect(await notice.count()).toBe(0);
  });

  test('signing out ends the session for a copy of the cookie too', async () => {
    const page = await openSignedIn(await site.loginLink('owner@example.com'));
    const copy = await openPage({ storageState: await page.context().storageState() });
    await visit(copy, site.url + PEOPLE);
    expect(copy.url()).toBe(site.url + PEOPLE);

    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
    await page.waitForURL('**/sign-in');
    await visit(copy, PEOPLE);
    expect(new URL(copy.url()).pathname).toBe('/sign-in');
  });

  test('a portal visitor signs out only once that is recorded, and is told where to go', async () => {
    const page = await openSignedIn(await vendor.portalLink('shop', 'bank@example.com', 'owner'));
    const database = new pg.Client(site.databaseUrl);
    await database.connect();
    onTestFinished(() => database.end());
    async function signOut() {
      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('menuitem', { name: 'Sign out' }).click();
    }

    await database.query('ALTER TABLE sessions RENAME TO sessions_away');
    try {
      await signOut();
      await see(page, errors.unavailable);
    } finally {
      await database.query('ALTER TABLE sessions_away RENAME TO sessions');
    }
    await signOut();
    await see(page, 'Go back to the application that sent you here');
  });

  test('a portal link opens one organization, with no right of whoever has its address', async () => {
    await site.loginLink('bank@example.com', 'operator');
    const page = await openSignedIn(await vendor.portalLink('shop', 'bank@example.com', 'owner'));

    expect(page.url()).toBe(`${proxy.url}/orgs/korzen/shop/setup`);
    expect(await page.getByRole('link', { name: 'People' }).count()).toBe(0);
    expect(await page.getByRole('link', { name: 'Audit log' }).count()).toBe(0);
    expect(await visit(page, '/orgs/korzen/shop/audit')).toBe(403);
    expect(await visit(page, PEOPLE)).toBe(403);
    await expectAccessible(page);
    expect(await visit(page, '/admin/keys')).toBe(403);
    expect(await visit(page, '/orgs/korzen/bank/audit')).toBe(404);
    await expectAccessible(page);
  });

  async function tryOidc(account: typeof oidc.account) {
    oidc.account = account;
    const page = await openPage();
    await visit(page, site.url + PEOPLE);
    await page.getByRole('button', { name: 'Continue with single sign-on' }).click();
    return page;
  }

  test('OIDC lets in a known person with a verified address', async () => {
    const page = await tryOidc({ email: 'Owner@example.com', isVerified: true });
    await page.waitForURL(site.url + PEOPLE);
    await see(page.getByRole('row', { name: 'owner@example.com' }), 'You');
  });

  test.for([
    { email: 'owner@example.com', isVerified: false },
    { email: 'owner@example.com' },
    { email: 'stranger@example.com', isVerified: true },
  ])('OIDC refuses %j', async (account) => {
    const page = await tryOidc(account);
    await see(page, 'Continue with another account');
    await visit(page, PEOPLE);
    expect(new URL(page.url()).pathname).toBe('/sign-in');
  });

  test('after the wrong account, the provider is asked for another, and the wanted page opens', async () => {
    const page = await tryOidc({ email: 'stranger@example.com', isVerified: true });
    await see(page, 'That account has no access here');
    await hydrated(page);
    await expectAccessible(page);
    expect(oidc.prompts.at(-1)).toBeNull();

    oidc.account = { email: 'owner@example.com', isVerified: true };
    await page.getByRole('button', { name: 'Continue with single sign-on' }).click();
    await page.waitForURL(site.url + PEOPLE);
    expect(oidc.prompts.at(-1)).toBe('login');
  });

  test("the browser's language holds for page and mail, until the switch says otherwise", async () => {
    const page = await openPage({ locale: 'nl-BE' });
    await visit(page, site.url + PEOPLE);
    await page.getByLabel('E-mailadres').fill('dutch@example.com');
    await page.getByRole('button', { name: 'Stuur me een link' }).click();
    const { subject, link } = await mail.waitForMail('dutch@example.com');
    expect(subject).toBe('Je inloglink voor Korzen');

    await signIn(page, link);
    await page.getByRole('link', { name: 'Beslissingen' }).waitFor();
    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('menuitemradio', { name: 'Deutsch' }).click();
    await page.getByRole('heading', { name: 'Personen' }).waitFor();
    await page.reload();
    await hydrated(page);
    expect(await page.locator('html').getAttribute('lang')).toBe('de');
  });

  test('each page has a policy with a nonce of its own', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => fetch(`${site.url}/sign-in`)));
    const policy = first!.headers.get('content-security-policy');
    expect(policy).toMatch(/script-src 'nonce-[^']+' 'strict-dynamic';/);
    expect(policy).not.toContain('unsafe');
    expect(second!.headers.get('content-security-policy')).not.toBe(policy);
    expect(first!.headers.get('referrer-policy')).toBe('same-origin');
  });
});
