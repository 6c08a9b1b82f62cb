import type { Context } from '../context';

export function isReachable(ctx: Context): Promise<boolean> {
  return ctx.db.$queryRaw`SELECT 1`.then(
    () => true,
    () => false,
  );
}
