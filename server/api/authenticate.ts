import type { IncomingMessage } from 'node:http';
import type { KeyActor } from '@/lib/access/actor';
import { Refusal } from '@/lib/values/refusal';
import { SECOND } from '@/lib/values/time';
import { WaitLimit } from '@/lib/platform/wait-limit';
import type { Context } from '@/lib/context';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { bearerToken } from '../http/request';

/** Clients commonly give up after 10 s, and should hear their 503 before that. */
const MAX_WAIT_MS = 8 * SECOND;

export function waitLimitOf({ socket }: IncomingMessage): WaitLimit {
  return new WaitLimit(MAX_WAIT_MS, () => socket.destroyed);
}

export function authenticate(
  ctx: Context,
  request: IncomingMessage,
  waitLimit = waitLimitOf(request),
): Promise<KeyActor> {
  const token = bearerToken(request);
  if (token === undefined) {
    throw new Refusal(
      'unauthorized',
      'Send an API key in the header "Authorization: Bearer <key>".',
    );
  }
  return waitLimit.wait(authenticateKey(ctx, token));
}
