// Sends with an OAuth token, which is kept in memory until it nearly expires.
import type { AttemptResult } from '../attempt';
import { secretsOf } from '../http/mask';
import type { Hint, Post, Target } from '../http/sender';
import { requestToken, type AuthStyle, type OAuthSettings } from './request-token';
import type { Clock } from '@/lib/platform/clock';
import { MINUTE } from '@/lib/values/time';

export interface OAuthClient {
  /** Differs for each endpoint, and each time that its OAuth settings are saved. */
  id: string;
  settings: OAuthSettings;
  clock: Clock;
}

interface Token {
  header: string;
  /** To mask in answers: this token, and the one that it replaced. */
  secrets: string[];
  renewAt: number;
}

/** What a process keeps of one endpoint's tokens. It outlives a target, as a lane comes and goes. */
export class TokenState {
  token: Token | null = null;
  style: AuthStyle | null = null;
  request: Promise<Token | AttemptResult> | null = null;
}

/** A token is renewed this long before its end, or for the last tenth of a short life. */
const RENEW_AHEAD_MS = MINUTE;
const UNAUTHORIZED = 401;

function withToken(post: Post, { header, secrets }: Token): Post {
  const others = post.headers.filter(([name]) => name.toLowerCase() !== 'authorization');
  return { ...post, headers: [...others, ['Authorization', header]], secrets };
}

export class TokenTarget implements Target {
  constructor(
    private readonly endpoint: Target,
    private readonly tokenUrl: Target,
    private readonly client: OAuthClient,
    private readonly state: TokenState,
  ) {}

  post(start: () => Post, hint: Hint): Promise<AttemptResult>;
  post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null>;
  async post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null> {
    const token = await this.getToken(hint);
    if ('cause' in token) return start() && token;

    const sent: { post?: Post | null } = {};
    const first = await this.endpoint.post(() => {
      sent.post = start();
      return sent.post && withToken(sent.post, token);
    }, hint);
    const { post } = sent;
    if (!post || first?.status !== UNAUTHORIZED) return first;

    // Requests that were refused together share one new token.
    token.renewAt = -Infinity;
    const fresh = await this.getToken(hint);
    const second =
      'cause' in fresh ? fresh : await this.endpoint.post(() => withToken(post, fresh), hint);
    return { ...second, durationMs: first.durationMs + second.durationMs };
  }

  private async getToken(hint: Hint): Promise<Token | AttemptResult> {
    const { state, client } = this;
    if (state.token !== null && client.clock.now().getTime() < state.token.renewAt) {
      return state.token;
    }
    state.request ??= this.renew(hint).finally(() => (state.request = null));
    return state.request;
  }

  private async renew(hint: Hint): Promise<Token | AttemptResult> {
    const { state, client } = this;
    const askedAt = client.clock.now().getTime();
    const grant = await requestToken(this.tokenUrl, client.settings, state.style, hint);
    // The provider may have been set to another style since, so after a failure all are tried.
    state.style = 'cause' in grant ? null : grant.style;
    if ('cause' in grant) return grant;

    const header = `Bearer ${grant.token}`;
    state.token = {
      header,
      secrets: secretsOf('/', [header, state.token?.header ?? header]),
      renewAt: askedAt + grant.lifetimeMs - Math.min(RENEW_AHEAD_MS, grant.lifetimeMs / 10),
    };
    return state.token;
  }
}
