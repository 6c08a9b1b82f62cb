'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { addStaff, changeStaffRole, removeStaff } from '@/lib/identity';
import type { FromForm } from '@/lib/values/edit';

export async function addStaffAction(input: unknown, form: FromForm): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => addStaff(ctx, actor, input, form));
}

export async function changeRoleAction(
  input: unknown,
  form: FromForm,
): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => changeStaffRole(ctx, actor, input, form));
}

export async function removeStaffAction(email: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => removeStaff(ctx, actor, email));
}
