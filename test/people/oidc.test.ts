import { describe, expect, onTestFinished, test } from 'vitest';
import { readSettings } from '@/lib/config';
import { checkOidcProvider } from '@/lib/identity/sign-in/oidc-provider';
import { findSessionActor } from '@/lib/identity/sign-in/sessions';
import { signInWithOidc } from '@/lib/identity/sign-in/sign-in-with-oidc';
import { systemActor } from '@/lib/access/actor';
import { setStaff } from '@/lib/identity/people/staff';
import { accountPrompt } from '@/lib/values/oidc-issuer';
import { providerProfiles, type ProviderProfile } from '../support/oidc-providers';
import { startOidcServer } from '../support/oidc-server';
import { sharedWorld } from '../support/world';

const PUBLIC_URL = 'http://localhost:3000';
const ENTRA = 'https://login.microsoftonline.com';
const OWN_TENANT = `${ENTRA}/3f1c9a52-7d04-4b6e-9c1a-52e8d0b7a614/v2.0`;
const client = { OIDC_CLIENT_ID: 'postbode', OIDC_CLIENT_SECRET: 'secret' };

const trusting = (issuer: string) =>
  readSettings({ ...client, OIDC_ISSUER: issuer, OIDC_TRUST_EMAIL: 'true' }).oidc;

describe('the settings', () => {
  test.for([
    'https://accounts.google.com',
    `${ENTRA}/common/v2.0`,
    `${ENTRA}/Organizations/v2.0`,
    `${ENTRA}/9188040d-6c67-4c5b-b112-36a304b66dad/v2.0`,
  ])('take no trust in %s, where anyone has an account', (issuer) => {
    expect(() => trusting(issuer)).toThrow('OIDC_TRUST_EMAIL is for an issuer whose accounts');
  });

  test("take trust in one's own tenant, and the URL of its discovery document", () => {
    const oidc = trusting(`${OWN_TENANT}/.well-known/openid-configuration`);
    expect(oidc).toMatchObject({ issuer: OWN_TENANT, trustsEmail: true });
  });
});

test.for([
  ['https://accounts.google.com', 'select_account'],
  [OWN_TENANT, 'select_account'],
  ['https://acme.okta.com/oauth2/default', 'login'],
  ['https://id.example.com/realms/staff', 'login'],
])('%s is asked for another account with %s', ([issuer, prompt]) => {
  expect(accountPrompt(issuer!)).toBe(prompt);
});

describe('with the trust of the operator', () => {
  const world = sharedWorld();
  const email = 'karl@example.com';

  async function signIn(idToken, userinfo, trustsEmail = true) {
    await setStaff(world.ctx, systemActor, { email, role: 'support' });
    const config = { ...world.ctx.config, oidc: { ...trusting(OWN_TENANT)!, trustsEmail } };
    const session = await signInWithOidc({ ...world.ctx, config }, { idToken, userinfo });
    return findSessionActor(world.ctx, session);
  }

  test('an address in the ID token alone will do', async () => {
    expect(await signIn({ email }, {})).toMatchObject({ email });
  });

  test.for([
    [{ email, xms_edov: false }, { email }, 'unverified'],
    [{ email, email_verified: true }, { email, email_verified: 'false' }, 'unverified'],
    [{}, { email: '\u212Aarl@example.com', email_verified: true }, 'no_email'],
    [{ preferred_username: email }, {}, 'no_email'],
  ])('%j and %j are still refused', async ([idToken, userinfo, reason]) => {
    await expect(signIn(idToken, userinfo)).rejects.toMatchObject({ details: { reason } });
  });

  test('without it, a claim about one address does not vouch for another', async () => {
    const idToken = { email: 'other@example.com', email_verified: true };
    await expect(signIn(idToken, { email }, false)).rejects.toThrow('Nobody vouches');
  });
});

describe('the check of a provider', () => {
  async function check(profile: ProviderProfile, changes = (_issuer: string) => ({})) {
    const { env, close } = await startOidcServer(PUBLIC_URL, profile);
    onTestFinished(close);
    return checkOidcProvider(
      readSettings({ ...env, ...changes(env.OIDC_ISSUER) }).oidc!,
      PUBLIC_URL,
    );
  }

  test.for(['Okta', 'Google', 'Auth0', 'Keycloak', 'Cognito'] as const)(
    'passes %s',
    async (name) => {
      expect(await check(providerProfiles[name])).toBeNull();
    },
  );

  test('says what Entra ID needs', async () => {
    expect(await check(providerProfiles['Entra ID'])).toMatch(/xms_edov.*OIDC_TRUST_EMAIL/);
    const trust = () => ({ OIDC_TRUST_EMAIL: 'true' });
    expect(await check(providerProfiles['Entra ID'], trust)).toBeNull();
  });

  test('names a wrong issuer', async () => {
    const { Keycloak } = providerProfiles;
    const withSlash = (issuer: string) => ({ OIDC_ISSUER: `${issuer}/` });
    await expect(check(Keycloak, withSlash)).rejects.toThrow(/calls itself .*\/realms\/staff\. /);
    const withoutRealm = (issuer: string) => ({ OIDC_ISSUER: new URL(issuer).origin });
    await expect(check(Keycloak, withoutRealm)).rejects.toThrow('answers 404');
    const common = { ...Keycloak, discovery: { issuer: `${ENTRA}/{tenantid}/v2.0` } };
    await expect(check(common)).rejects.toThrow("your tenant's ID");
  });
});
