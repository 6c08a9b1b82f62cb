// Finds, under next-auth's wrappers, why a sign-in failed.
import { AuthError } from 'next-auth';
import { z } from 'zod';
import { ProviderUnreachable } from '@/lib/identity';
import { messageOf } from '@/lib/platform/read-error';
import { isRefusal } from '@/lib/values/refusal';

const MAX_DETAIL_LENGTH = 500;

/** The sign-in page has words for each. */
export const failureReason = z
  .enum(['no_email', 'unverified', 'no_role', 'declined', 'unreachable', 'failed'])
  .catch('failed');

export interface SignInFailure {
  reason: z.infer<typeof failureReason>;
  /** For the operator. It holds no token, code or secret. */
  detail: string;
}

/** How OAuth words an error, in the query of a callback and in the answer of a token endpoint. */
const oauthError = z.object({ error: z.string(), error_description: z.string().optional() });

/** What next-auth's OAuth client throws for a 401 with a `WWW-Authenticate` header. */
const challenge = z.object({ cause: z.tuple([z.object({ parameters: oauthError })]) });

/** What our own code or the OAuth client threw. */
export function unwrapAuthError(error: unknown): unknown {
  return error instanceof AuthError && error.cause?.err ? unwrapAuthError(error.cause.err) : error;
}

function inProviderWords({ error, error_description }: z.infer<typeof oauthError>): string {
  const words = error_description === undefined ? error : `${error}: ${error_description}`;
  return `The provider answered ${words}`.slice(0, MAX_DETAIL_LENGTH);
}

/** `query` is that of the provider's callback, as next-auth drops the error that it names. */
export function explainFailure(thrown: unknown, query?: URLSearchParams): SignInFailure {
  const error = unwrapAuthError(thrown);
  const detail = messageOf(error);
  if (isRefusal(error)) return { reason: failureReason.parse(error.details.reason), detail };
  if (error instanceof ProviderUnreachable) return { reason: 'unreachable', detail };

  const callback = oauthError.safeParse(Object.fromEntries(query ?? [])).data;
  if (callback !== undefined) return { reason: 'declined', detail: inProviderWords(callback) };

  const answer =
    oauthError.safeParse(error).data ?? challenge.safeParse(error).data?.cause[0].parameters;
  const words = answer === undefined ? detail : inProviderWords(answer);
  return { reason: 'failed', detail: `${words} (\`postbode doctor\` checks the settings)` };
}
