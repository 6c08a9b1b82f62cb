import type { Actor } from '@/lib/access/actor';
import { authorize } from '@/lib/access/permissions';
import type { StaffRole } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';

export interface StaffView {
  email: string;
  role: StaffRole;
}

/** Operators first. */
export async function listStaff(ctx: Context, actor: Actor): Promise<StaffView[]> {
  authorize(actor, 'manage_installation');
  const users = await ctx.db.user.findMany({
    where: { staffRole: { not: null } },
    orderBy: [{ staffRole: 'desc' }, { email: 'asc' }],
  });
  return users.flatMap(({ email, staffRole }) =>
    staffRole === null ? [] : { email, role: staffRole },
  );
}
