'use server';

import { auth, endCurrentSession, signOut } from '@/app/_server/auth';
import { runPublicAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';

export async function signOutAction(): Promise<ActionResult<void>> {
  return runPublicAction(async () => {
    await endCurrentSession();
    // A portal visitor keeps the dead cookie, by which the sign-in page knows what to advise.
    if ((await auth())?.portal === undefined) await signOut({ redirect: false });
  });
}
