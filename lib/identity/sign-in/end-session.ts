import type { Context } from '@/lib/context';

export async function endSession(ctx: Context, id: string): Promise<void> {
  await ctx.db.session.deleteMany({ where: { id } });
}
