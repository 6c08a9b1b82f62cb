// Asks a token URL for an access token, by OAuth 2.0's client credentials grant.
import type { AttemptResult } from '../attempt';
import type { HeaderList, Hint, Post, Target } from '../http/sender';
import { secretsOf } from '../http/mask';
import { HOUR, SECOND } from '@/lib/values/time';

/** As they are saved, by their names in the API. */
export interface OAuthSettings {
  token_url: string;
  client_id: string;
  client_secret: string;
  scope: string | null;
  audience: string | null;
}

/**
 * The standard wants a Basic header of form-encoded values. Some providers read only the body, and
 * some read the header without decoding it. They do not say which, so each is tried in turn.
 */
const authStyles = ['header', 'body', 'unencoded header'] as const;
export type AuthStyle = (typeof authStyles)[number];

export interface Grant {
  token: string;
  lifetimeMs: number;
  style: AuthStyle;
}

/** For a provider that does not say. A token that ends sooner is replaced after its 401. */
const USUAL_LIFETIME_MS = HOUR;
const CLIENT_REFUSED = new Set<number | null>([400, 401, 403]);

function basicHeader({ client_id, client_secret }: OAuthSettings, style: AuthStyle): string {
  const pair = [client_id, client_secret];
  const text = (style === 'header' ? pair.map(encodeURIComponent) : pair).join(':');
  return `Basic ${Buffer.from(text).toString('base64')}`;
}

function tokenRequest(settings: OAuthSettings, style: AuthStyle): Post {
  const form = new URLSearchParams({ grant_type: 'client_credentials' });
  if (settings.scope !== null) form.set('scope', settings.scope);
  if (settings.audience !== null) form.set('audience', settings.audience);

  const headers: HeaderList = [
    ['Content-Type', 'application/x-www-form-urlencoded'],
    ['User-Agent', 'Webhooks/1'],
  ];
  const basic = basicHeader(settings, style);
  if (style === 'body') {
    form.set('client_id', settings.client_id);
    form.set('client_secret', settings.client_secret);
  } else {
    headers.push(['Authorization', basic]);
  }
  const secrets = secretsOf('/', [basic], [settings.client_secret]);
  return { headers, body: Buffer.from(form.toString()), secrets };
}

function readGrant(body: string): Omit<Grant, 'style'> | null {
  let answer: { access_token?: unknown; expires_in?: unknown };
  try {
    // Trimming also removes a byte order mark.
    answer = Object(JSON.parse(body.trim())) as typeof answer;
  } catch {
    return null;
  }
  const token = answer.access_token;
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token)) return null;

  // Some providers write the number as a string.
  const seconds = Number(answer.expires_in ?? NaN);
  return { token, lifetimeMs: seconds > 0 ? seconds * SECOND : USUAL_LIFETIME_MS };
}

/** The endpoint itself was not asked, so the result has no status. */
function toFailure(result: AttemptResult): AttemptResult {
  const failure = { ...result, status: null, retryAfterSeconds: null };
  if (result.status === null) {
    const error = `The OAuth token URL could not be reached. ${result.error}`;
    return { ...failure, cause: 'token_unreachable', error };
  }
  if (result.cause === null) {
    // The answer is not kept, as it may hold a token under another name.
    const error = `The OAuth token URL answered ${result.status}, but with no usable access_token in JSON. Check the token URL.`;
    return { ...failure, cause: 'token_refused', error, response: null };
  }
  const error = `The OAuth token URL answered ${result.status}, and gave no token. Check the token URL, the client id, the secret and the scope.`;
  return { ...failure, cause: 'token_refused', error };
}

function stylesToTry(settings: OAuthSettings): readonly AuthStyle[] {
  const isSame = basicHeader(settings, 'header') === basicHeader(settings, 'unencoded header');
  return isSame ? authStyles.slice(0, -1) : authStyles;
}

/** Gives a token, or the failed attempt. `knownStyle` is the one that has worked before. */
export async function requestToken(
  target: Target,
  settings: OAuthSettings,
  knownStyle: AuthStyle | null,
  hint: Hint,
): Promise<Grant | AttemptResult> {
  async function ask(style: AuthStyle, others: AuthStyle[]): Promise<Grant | AttemptResult> {
    let body = '';
    const post = { ...tokenRequest(settings, style), readBody: (text: string) => (body = text) };
    const result = await target.post(() => post, hint);
    const grant = result.cause === null ? readGrant(body) : null;
    if (grant !== null) return { ...grant, style };

    // A provider that objects to the scope has accepted the client.
    const [next, ...rest] = others;
    const isClientRefused = CLIENT_REFUSED.has(result.status) && !body.includes('invalid_scope');
    return isClientRefused && next !== undefined ? ask(next, rest) : toFailure(result);
  }

  const [first = 'header', ...others] = knownStyle === null ? stylesToTry(settings) : [knownStyle];
  return ask(first, others);
}
