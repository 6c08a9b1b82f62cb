import type { ActionResult } from '@/components/data/action-result';
import { encodeRead, type ReadHandler } from '@/components/data/read-format';
import type { PersonActor } from '@/lib/access';
import { refusalStatus } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { runAction } from './run-action';

export function readResponse(result: ActionResult<unknown>): Response {
  return new Response(encodeRead(result), {
    status: result.ok ? 200 : refusalStatus[result.error.code],
    headers: { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' },
  });
}

/** Makes the GET handler of a route that `useRead` polls. */
export function defineRead<Data>(
  read: (ctx: Context, actor: PersonActor, query: Record<string, string>) => Promise<Data>,
): ReadHandler<Data> {
  return async (request) => {
    const query = Object.fromEntries(new URL(request.url).searchParams);
    return readResponse(await runAction((ctx, actor) => read(ctx, actor, query)));
  };
}
