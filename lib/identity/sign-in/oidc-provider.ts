// Requests to the operator's OIDC provider, and the check that `postbode doctor` makes of it.
import { z } from 'zod';
import type { OidcConfig } from '@/lib/config';
import { messageOf } from '@/lib/platform/read-error';
import { SetupError } from '@/lib/values/setup-error';
import { SECOND } from '@/lib/values/time';

const PATIENCE_SECONDS = 8;

export const OIDC_CALLBACK_PATH = '/api/auth/callback/oidc';

/** The provider gave no answer, as opposed to one that refuses. */
export class ProviderUnreachable extends Error {}

/**
 * A `fetch` for one step of a sign-in. All its requests share one deadline, which starts with the
 * first, as a person waits for them together.
 */
export function createProviderFetch(): typeof fetch {
  let signal: AbortSignal | undefined;
  return async (target, options) => {
    signal ??= AbortSignal.timeout(PATIENCE_SECONDS * SECOND);
    try {
      const response = await fetch(target, { ...options, signal });
      // An answer that stalls halfway must fail here too, where the reason is still known.
      await response.clone().arrayBuffer();
      return response;
    } catch (error) {
      const { origin } = new URL(target instanceof Request ? target.url : target);
      const reason = signal.aborted
        ? `did not answer within ${PATIENCE_SECONDS} s`
        : `cannot be reached: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}`;
      throw new ProviderUnreachable(`${origin} ${reason}`);
    }
  };
}

const discoveryDocument = z.object({
  issuer: z.url(),
  token_endpoint: z.url(),
  userinfo_endpoint: z.url(),
  /** Only Entra ID has this. */
  msgraph_host: z.string().optional(),
});

type Discovery = z.infer<typeof discoveryDocument>;

const tokenError = z.object({ error: z.string() });

async function discover(issuer: string, request: typeof fetch): Promise<Discovery> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await request(url, { redirect: 'manual' });
  const { data } = discoveryDocument.safeParse(await response.json().catch(() => null));
  if (data === undefined) {
    throw new SetupError(
      `${url} answers ${response.status}, and names no issuer, token endpoint and userinfo endpoint. Check OIDC_ISSUER.`,
    );
  }
  if (data.issuer.includes('{tenantid}')) {
    throw new SetupError(
      "This issuer stands for many directories. Put your tenant's ID in OIDC_ISSUER.",
    );
  }
  if (new URL(data.issuer).href !== new URL(issuer).href) {
    throw new SetupError(`The provider calls itself ${data.issuer}. Set OIDC_ISSUER to that.`);
  }
  return data;
}

/** Offers a code that does not exist. A provider that faults the code has accepted the client. */
async function checkClient(
  oidc: OidcConfig,
  tokenEndpoint: string,
  publicUrl: string,
  request: typeof fetch,
): Promise<void> {
  const login = [oidc.clientId, oidc.clientSecret].map(encodeURIComponent).join(':');
  const response = await request(tokenEndpoint, {
    method: 'POST',
    redirect: 'manual',
    headers: { Authorization: `Basic ${btoa(login)}` },
    body: new URLSearchParams({
      grant_type: 'authorization_code',
      code: 'postbode-doctor',
      redirect_uri: publicUrl + OIDC_CALLBACK_PATH,
    }),
  });
  const { data } = tokenError.safeParse(await response.json().catch(() => null));
  const reason = data?.error ?? String(response.status);
  if (response.status === 401 || ['invalid_client', 'unauthorized_client'].includes(reason)) {
    throw new SetupError(
      `The provider refuses the client (${reason}). Check OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.`,
    );
  }
}

/** Throws what keeps everyone out. Answers what else they need, which cannot be seen from here. */
export async function checkOidcProvider(
  oidc: OidcConfig,
  publicUrl: string,
): Promise<string | null> {
  const request = createProviderFetch();
  const discovery = await discover(oidc.issuer, request);
  await checkClient(oidc, discovery.token_endpoint, publicUrl, request);
  if (discovery.msgraph_host === undefined || oidc.trustsEmail) return null;
  return 'Entra ID vouches for an address with the optional claim xms_edov, which only a sign-in shows. If people are refused as unverified, add it to the ID token in the app registration, or set OIDC_TRUST_EMAIL=true.';
}
