// What the URL of an OIDC issuer tells about the provider behind it.

const GOOGLE_HOST = 'accounts.google.com';
const ENTRA_HOST = /^(login\.(partner\.)?microsoftonline\.(com|us|cn)|(sts|login)\.windows\.net)$/;

/** Entra ID's names for more than one directory. The last is the one of all personal accounts. */
const SHARED_TENANT = /^\/(common|organizations|consumers|9188040d-6c67-4c5b-b112-36a304b66dad)\b/i;

/** Each has one issuer for all of its customers. */
const SHARED_HOSTS = [
  GOOGLE_HOST,
  'appleid.apple.com',
  'gitlab.com',
  'login.live.com',
  'login.salesforce.com',
  'slack.com',
  'www.facebook.com',
  'www.linkedin.com',
];

/** Whether this issuer is known to sign in accounts that no single organization controls. */
export function isSharedIssuer(issuer: string): boolean {
  const { hostname, pathname } = new URL(issuer);
  return SHARED_HOSTS.includes(hostname) || SHARED_TENANT.test(pathname);
}

/**
 * The `prompt` that lets someone pick another account. Okta, Keycloak and Cognito have no list of
 * accounts to select from, so they and all others are asked for a new login.
 */
export function accountPrompt(issuer: string): 'select_account' | 'login' {
  const { hostname } = new URL(issuer);
  return hostname === GOOGLE_HOST || ENTRA_HOST.test(hostname) ? 'select_account' : 'login';
}
