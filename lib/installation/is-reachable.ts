import type { Context } from '@/lib/context';

export function isReachable(ctx: Context): Promise<boolean> {
  return ctx.db.$queryRaw`SELECT 1`.then(
    () => true,
    () => false,
  );
}
