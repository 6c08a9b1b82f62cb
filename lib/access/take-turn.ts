import { addMs } from '@/lib/values/time';
import type { Context } from '@/lib/context';

export interface Rate {
  limit: number;
  perMs: number;
}

/** Counts one use of `key`, unless its sliding window is full. All processes share the count. */
export async function takeTurn(ctx: Context, key: string, rate: Rate): Promise<boolean> {
  const now = ctx.clock.now();
  const windowStart = addMs(now, -rate.perMs);
  const counted = await ctx.db.$executeRaw`
    INSERT INTO rate_limits AS old (key, hits, expires_at)
    VALUES (${key}, ARRAY[${now}::timestamptz], ${addMs(now, rate.perMs)})
    ON CONFLICT (key) DO UPDATE
    SET hits = excluded.hits || ARRAY(SELECT hit FROM unnest(old.hits) hit WHERE hit > ${windowStart}),
        expires_at = excluded.expires_at
    WHERE (SELECT count(*) FROM unnest(old.hits) hit WHERE hit > ${windowStart}) < ${rate.limit}`;
  return counted === 1;
}
