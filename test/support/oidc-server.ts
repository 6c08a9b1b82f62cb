import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { providerProfiles, type Account, type ProviderProfile } from './oidc-providers';

const client = { client_id: 'postbode', client_secret: 'the secret of the client~under+test' };
const claimNames = ['email', 'email_verified', 'xms_edov', 'hd', 'tid', 'token_use'];
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

export type OidcServer = Awaited<ReturnType<typeof startOidcServer>>;

/** A real OIDC provider on loopback, where whoever comes is the person in `account`. */
export async function startOidcServer(
  publicUrl: string,
  profile: ProviderProfile = providerProfiles.Keycloak,
) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}${profile.issuerPath}`;
  const mountPath = profile.issuerPath.replace(/\/$/, '');

  const oidc = {
    profile,
    account: {} as Account,
    /** The OAuth error with which it sends the visitor back. */
    error: null as string | null,
    /** It never answers a request whose path has this. */
    hangsAt: null as string | null,
    unanswered: 0,
    /** The `prompt` of each visit. */
    prompts: [] as (string | null)[],
    env: {
      // People leave out the slash that ends Auth0's issuer.
      OIDC_ISSUER: issuer.replace(/\/$/, ''),
      OIDC_CLIENT_ID: client.client_id,
      OIDC_CLIENT_SECRET: client.client_secret,
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };

  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${publicUrl}/api/auth/callback/oidc`] }],
    claims: { email: claimNames, profile: ['name', 'preferred_username'] },
    conformIdTokenClaims: false,
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['the cookie key of the provider under test'] },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    features: { devInteractions: { enabled: false } },
    findAccount: (_ctx, sub) => ({
      accountId: sub,
      claims: (use) => ({
        sub,
        ...oidc.profile[use === 'id_token' ? 'idToken' : 'userinfo'](oidc.account),
      }),
    }),
  });
  provider.use(async (ctx, next) => {
    if (ctx.path === '/auth') oidc.prompts.push(ctx.query.prompt ?? null);
    await next();
    if (ctx.oidc?.route === 'discovery') Object.assign(ctx.body, oidc.profile.discovery);
  });

  async function logInAndConsent(request, response) {
    if (oidc.error !== null) {
      const result = { error: oidc.error, error_description: 'Not assigned to this application' };
      return provider.interactionFinished(request, response, result);
    }
    const grant = new provider.Grant({ accountId: 'visitor', clientId: client.client_id });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, {
      login: { accountId: 'visitor' },
      consent: { grantId: await grant.save() },
    });
  }

  const serveProtocol = provider.callback();
  server.on('request', (request, response) => {
    const url = request.url!;
    if (oidc.hangsAt !== null && url.includes(oidc.hangsAt)) {
      oidc.unanswered += 1;
      return;
    }
    if (url.includes('/interaction/')) return void logInAndConsent(request, response);
    if (!url.startsWith(mountPath)) return void response.writeHead(404).end();
    // By the difference between the two, the provider knows where it is mounted.
    Object.assign(request, { originalUrl: url, url: url.slice(mountPath.length) });
    void serveProtocol(request, response);
  });
  return oidc;
}
