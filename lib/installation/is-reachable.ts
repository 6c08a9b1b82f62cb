import type { Context } from '@/lib/context';

/** Whether the connections that events pass through lead to a server that takes writes. */
export async function isReachable(ctx: Context): Promise<boolean> {
  try {
    const [row] = await ctx.prepared.$queryRaw<{ readOnly: boolean }[]>`
      SELECT current_setting('transaction_read_only')::bool AS "readOnly"`;
    return row?.readOnly === false && (await ctx.pools.checkStalls());
  } catch {
    return false;
  }
}
