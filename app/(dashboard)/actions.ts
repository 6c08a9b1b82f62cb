'use server';

import { signOut } from '@/app/_server/auth';
import { runPublicAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';

export async function signOutAction(): Promise<ActionResult<void>> {
  return runPublicAction(async () => {
    await signOut({ redirect: false });
  });
}
