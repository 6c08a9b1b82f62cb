'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { removeStaff } from '@/lib/identity/people/remove-staff';
import { setStaff } from '@/lib/identity/people/set-staff';

export async function setStaffAction(input: unknown): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => setStaff(ctx, actor, input));
}

export async function removeStaffAction(email: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => removeStaff(ctx, actor, email));
}
