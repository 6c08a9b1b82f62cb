// Signing in and out of the built product, behind a proxy that ends TLS.
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { serverCertificate, testCa } from '../support/certificates';
import { createInstallation, type Installation } from '../support/installation';
import { startMailServer } from '../support/mail-server';
import { providerProfiles } from '../support/oidc-providers';
import { startOidcServer, type OidcServer } from '../support/oidc-server';
import { reservePort } from '../support/ports';
import { startReverseProxy } from '../support/reverse-proxy';
import { createVisitor, type Landing } from '../support/visitor';

const OWNER = 'owner@example.com';
const WANTED = '/orgs/korzen/shop/people?from=ticket';

let proxy: Awaited<ReturnType<typeof startReverseProxy>>;
let oidc: OidcServer;
let site: Installation;
let database: pg.Client;
let key: string;

async function callApi(method: string, path: string, body: object) {
  const response = await fetch(`http://127.0.0.1:${site.env.PORT}/api/v1${path}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });
  expect(response.ok).toBe(true);
  return response.json();
}

async function portalLink(): Promise<string> {
  const holder = { email: 'customer@example.com', role: 'owner' };
  return (await callApi('POST', '/organizations/shop/portal-links', holder)).url;
}

beforeAll(async () => {
  const port = await reservePort();
  proxy = await startReverseProxy(port, serverCertificate());
  oidc = await startOidcServer(proxy.url, providerProfiles['Entra ID']);
  site = await createInstallation({
    env: { PORT: String(port), PUBLIC_URL: proxy.url, ...oidc.env },
  });
  [key] = await Promise.all([site.createKey('korzen'), site.startWeb()]);
  await callApi('PUT', '/organizations/shop', { name: 'Shop', plan: 'trial', owners: [OWNER] });
  database = new pg.Client(site.databaseUrl);
  await database.connect();
});

afterAll(async () => {
  await database?.end();
  await site?.close();
  oidc?.close();
  proxy?.close();
});

function expectSignedIn({ url, status }: Landing) {
  expect([url.pathname + url.search, status]).toEqual([WANTED, 200]);
}

async function expectRefused({ url, html }: Landing, shown: string, logged: string) {
  expect(url.pathname).toBe('/sign-in');
  expect(url.searchParams.get('next')).toBe(WANTED);
  expect(html).toContain(shown);
  await vi.waitFor(() => expect(site.logs()).toContain(logged));
}

/** Changes the shared provider for one test. */
function provide(changes: Partial<OidcServer>) {
  const before = { ...oidc };
  Object.assign(oidc, changes);
  onTestFinished(() => void Object.assign(oidc, before));
}

/** A web process of its own on the same database, as the issuer is a setting. */
async function startWith(name: keyof typeof providerProfiles, env = {}) {
  const port = await reservePort();
  const url = `http://localhost:${port}`;
  const provider = await startOidcServer(url, providerProfiles[name]);
  onTestFinished(provider.close);
  const web = await site.startWeb({ port, env: { PUBLIC_URL: url, ...provider.env, ...env } });
  onTestFinished(async () => void (await web.stop()));
  return (account: OidcServer['account']) => {
    provider.account = account;
    return createVisitor(url).useOidc(WANTED);
  };
}

describe('single sign-on', () => {
  test.for(['Okta', 'Google', 'Auth0', 'Keycloak', 'Cognito'] as const)(
    '%s lets in a verified address, and no other',
    async (name) => {
      const signIn = await startWith(name);
      expectSignedIn(await signIn({ email: 'Owner@Example.com', isVerified: true }));
      const refused = await signIn({ email: OWNER, isVerified: false });
      await expectRefused(refused, 'is not verified', 'email_verified is not true');
    },
  );

  test('Entra ID lets in whom xms_edov vouches for', async () => {
    provide({ profile: providerProfiles['Entra ID with xms_edov'] });
    oidc.account = { email: OWNER, isVerified: true };
    expectSignedIn(await createVisitor(site.url).useOidc(WANTED));

    oidc.account = { email: OWNER, isVerified: false };
    const refused = await createVisitor(site.url).useOidc(WANTED);
    await expectRefused(refused, 'is not verified', 'xms_edov is not true');
  });

  test('Entra ID without xms_edov needs the word of the operator', async () => {
    provide({ account: { email: OWNER } });
    const visitor = createVisitor(site.url);
    await expectRefused(await visitor.useOidc(WANTED), 'is not verified', 'OIDC_TRUST_EMAIL=true');
    expect((await visitor.open(WANTED)).url.pathname).toBe('/sign-in');

    const signIn = await startWith('Entra ID', { OIDC_TRUST_EMAIL: 'true' });
    expectSignedIn(await signIn({ email: OWNER }));
    await expectRefused(await signIn({}), 'without an e-mail address', 'usable email claim');
    const stranger = await signIn({ email: 'stranger@example.com' });
    await expectRefused(
      stranger,
      'has no access here',
      'stranger@example.com is in no organization',
    );
  });

  test("the provider's error is logged in its own words", async () => {
    provide({ error: 'access_denied' });
    const landing = await createVisitor(site.url).useOidc(WANTED);
    await expectRefused(landing, 'refused it', 'access_denied: Not assigned to this application');
  });

  test('a provider that hangs is given up on, at the start and on the way back', async () => {
    const { port } = new URL(oidc.env.OIDC_ISSUER);
    provide({ hangsAt: '/token' });
    const onTheWayBack = createVisitor(site.url).useOidc(WANTED);
    await vi.waitUntil(() => oidc.unanswered > 0, { timeout: 20_000 });
    oidc.hangsAt = '/.well-known';
    const atTheStart = createVisitor(site.url).useOidc(WANTED);

    for (const landing of await Promise.all([onTheWayBack, atTheStart])) {
      await expectRefused(landing, 'does not answer', `${port} did not answer within 8 s`);
    }
  });
});

describe('sessions', () => {
  test('under HTTPS the cookie is for this host and for TLS alone', async () => {
    const visitor = createVisitor(site.url);
    const { url, headers } = await visitor.useLink(await portalLink());
    expect(url.href).toBe(`${proxy.url}/orgs/korzen/shop/setup`);
    expect(headers['strict-transport-security']).toContain('max-age');
    const cookie = visitor.setCookies.find((each) => each.startsWith('__Host-postbode-session='));
    expect(cookie).toMatch(/HttpOnly; Secure; SameSite=Lax/);
  });

  test('a second sign-in in one browser ends the first session', async () => {
    const visitor = createVisitor(site.url);
    await visitor.useLink(await site.loginLink(OWNER));
    const first = visitor.copy();
    await visitor.useLink(`${site.url}/sign-in/link?token=spent`);
    expectSignedIn(await first.open(WANTED));

    await visitor.useLink(await portalLink());
    const second = visitor.copy();
    await visitor.signOut();
    for (const copy of [first, second])
      expect((await copy.open('/')).url.pathname).toBe('/sign-in');
  });

  test('a sign-out that the database cannot record is an error, and can be tried again', async () => {
    const visitor = createVisitor(site.url);
    await visitor.useLink(await portalLink());
    await database.query('ALTER TABLE sessions RENAME TO sessions_away');
    const { status } = await visitor.signOut();
    await database.query('ALTER TABLE sessions_away RENAME TO sessions');
    expect(status).toBe(503);

    expect((await visitor.open('/')).url.pathname).toBe('/orgs/korzen/shop/setup');
    await visitor.signOut();
    expect((await visitor.open('/')).url.pathname).toBe('/sign-in');
  });

  test("an ended portal session leads back to the vendor's application", async () => {
    const visitor = createVisitor(site.url);
    await visitor.useLink(await portalLink());
    await database.query('DELETE FROM sessions WHERE portal_email IS NOT NULL');

    const { html } = await visitor.open('/orgs/korzen/shop/setup');
    expect(html).toContain('Go back to the application');
    expect(html).not.toContain('<form');
    expect((await visitor.open('/sign-in?account=own')).html).toContain('<form');
  });
});

test('doctor has no warning about an Entra ID that answers, and says what it needs', async () => {
  const { stdout } = await site.run(['doctor']);
  expect(stdout).toMatch(/^ok +sign-in .*\n +Entra ID .*xms_edov/m);
});

test('doctor names what is wrong with the provider and with the login to the mail server', async () => {
  const mail = await startMailServer({ tls: 'implicit' });
  onTestFinished(mail.stop);
  const env = {
    SMTP_URL: mail.url.replace(/:[^:/]+@/, ':wrong@'),
    NODE_EXTRA_CA_CERTS: testCa().path,
    OIDC_CLIENT_SECRET: 'wrong',
  };
  const { stdout } = await site.run(['doctor'], { env });
  expect(stdout).toMatch(/FAIL +mail .*Invalid login/);
  expect(stdout).toMatch(/FAIL +sign-in .*invalid_client.*OIDC_CLIENT_SECRET/);
});
