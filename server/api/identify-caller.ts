import type { IncomingMessage } from 'node:http';
import { Refusal } from '@/lib/values/refusal';
import { authorize, type Permission } from '@/lib/access';
import { authenticateKey, recallPublisher } from '@/lib/identity';
import type { Context } from '@/lib/context';
import { bearerToken, waitLimitOf } from '../http/request';
import type { Call } from './route';

/** Turns away an unknown key, and one whose role falls short, before its body is read. */
export async function identifyCaller(
  ctx: Context,
  request: IncomingMessage,
  permission: Permission | null,
): Promise<Pick<Call, 'actor' | 'waitLimit' | 'confirmKey'>> {
  const token = bearerToken(request);
  if (token === undefined) {
    const message = 'Send an API key in the header "Authorization: Bearer <key>".';
    throw new Refusal('unauthorized', message);
  }
  const waitLimit = waitLimitOf(request);

  const isPublish = permission === 'publish';
  const recalled = isPublish ? recallPublisher(ctx, token) : undefined;
  if (recalled !== undefined) {
    return { actor: recalled, waitLimit, confirmKey: () => authenticateKey(ctx, token) };
  }

  const actor = await waitLimit.wait(authenticateKey(ctx, token));
  // A publish with the wrong one of the vendor's keys is read all the same, so that staff can find it.
  if (permission !== null && (!isPublish || actor.organizationId !== null))
    authorize(actor, permission);
  return { actor, waitLimit };
}
