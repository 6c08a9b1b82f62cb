import type { IncomingMessage } from 'node:http';
import type { KeyActor } from '@/lib/access/actor';
import { Refusal } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { bearerToken } from '../http/request';

export function authenticate(ctx: Context, request: IncomingMessage): Promise<KeyActor> {
  const token = bearerToken(request);
  if (token === undefined) {
    throw new Refusal(
      'unauthorized',
      'Send an API key in the header "Authorization: Bearer <key>".',
    );
  }
  return authenticateKey(ctx, token);
}
