import type { Actor } from '@/lib/domain/actor';
import { authorize } from '@/lib/domain/permissions';
import type { StaffRole } from '@/lib/domain/vocabulary';
import type { Context } from '../context';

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
