// For a day, a POST with an idempotency-key that has succeeded gets its first answer again, whatever
// its body. A message needs none of this, as its event keeps the key.
import { holdRequest } from '@/lib/access';
import { perContext } from '@/lib/context';
import { hashToken } from '@/lib/platform/encryption';
import { idempotencyKeyOf } from '../api/idempotency';
import type { Answer } from '../http/answer';
import { bearerToken, pathOf } from '../http/request';
import type { Call, Operation } from './call';

const underWayOf = perContext(() => new Map<string, Promise<Answer>>());

/** A repeat that races the first call in another process is caught by the service, by its request id. */
async function answerAndRemember(
  call: Call,
  operation: Operation,
  requestId: string,
): Promise<Answer> {
  const { ctx, actor } = call;
  const use = { actor, requestId, about: ['answer'] };
  const { earlier } = await ctx.db.$transaction((tx) => holdRequest<Answer>(ctx, tx, use));
  if (earlier !== undefined) return earlier;

  const answer = await operation.handle({ ...call, form: { requestId } });
  await ctx.db.$transaction(async (tx) => (await holdRequest(ctx, tx, use)).remember(answer));
  return answer;
}

export function answerOnce(call: Call, operation: Operation): Promise<Answer> {
  const { ctx, request } = call;
  const key = idempotencyKeyOf(request);
  if (!key) return operation.handle(call);

  // The answer is kept encrypted under this id, which nobody can guess without the caller's token.
  const requestId = hashToken(JSON.stringify([bearerToken(request), pathOf(request), key]));
  const underWay = underWayOf(ctx);
  const answering =
    underWay.get(requestId) ??
    answerAndRemember(call, operation, requestId).finally(() => underWay.delete(requestId));
  underWay.set(requestId, answering);
  return answering;
}
