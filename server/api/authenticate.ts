import type { IncomingMessage } from 'node:http';
import type { KeyActor } from '@/lib/domain/actor';
import { Refusal } from '@/lib/domain/refusal';
import type { Context } from '@/lib/services/context';
import { authenticateKey } from '@/lib/services/keys/authenticate-key';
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
