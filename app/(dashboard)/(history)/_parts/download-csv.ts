import { Readable } from 'node:stream';
import { appContext } from '@/app/_server/context';
import { currentActor } from '@/app/_server/current-actor';
import { describeError } from '@/app/_server/describe-error';
import type { Actor } from '@/lib/access';
import { Refusal, refusalStatus } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { reachFiltered } from '@/lib/history';

type Export = (ctx: Context, actor: Actor, query: unknown) => Readable;

/** Answers with the rows that the request's query selects, as they are read. */
export async function downloadCsv(request: Request, name: string, rows: Export): Promise<Response> {
  try {
    const ctx = appContext();
    const actor = await currentActor();
    if (actor === null) throw new Refusal('unauthorized', 'Sign in first.');

    const query = Object.fromEntries(new URL(request.url).searchParams);
    await reachFiltered(ctx, actor, query);
    const csv = rows(ctx, actor, query);
    const day = ctx.clock.now().toISOString().slice(0, 10);
    return new Response(Readable.toWeb(csv, { strategy: { highWaterMark: 1 } }) as ReadableStream, {
      headers: {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': `attachment; filename="${name}-${day}.csv"`,
        'Cache-Control': 'no-store',
      },
    });
  } catch (error) {
    const { code, message } = await describeError(error);
    return new Response(message, { status: refusalStatus[code] });
  }
}
