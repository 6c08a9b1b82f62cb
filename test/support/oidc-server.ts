import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

const client = { client_id: 'postbode', client_secret: 'the secret of the client under test' };

/** A real OIDC provider on loopback, where whoever comes is the person in `claims`. */
export async function startOidcServer(publicUrl: string) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

  const oidc = {
    claims: {} as { email?: string; email_verified?: boolean },
    env: {
      OIDC_ISSUER: issuer,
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
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['the cookie key of the provider under test'] },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    features: { devInteractions: { enabled: false } },
    findAccount: (_ctx, sub) => ({ accountId: sub, claims: () => ({ sub, ...oidc.claims }) }),
  });

  async function logInAndConsent(request, response) {
    const grant = new provider.Grant({ accountId: 'visitor', clientId: client.client_id });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, {
      login: { accountId: 'visitor' },
      consent: { grantId: await grant.save() },
    });
  }

  const serveProtocol = provider.callback();
  server.on('request', (request, response) => {
    const serve = request.url?.startsWith('/interaction/') ? logInAndConsent : serveProtocol;
    void serve(request, response);
  });
  return oidc;
}
