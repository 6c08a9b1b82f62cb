import { unstable_rethrow } from 'next/navigation';
import type { ActionResult } from '@/components/data/action-result';
import { Refusal } from '@/lib/values/refusal';
import { appContext } from './context';
import { currentActor, type Work } from './current-actor';
import { describeError } from './describe-error';

/** For the actions of the sign-in pages, which have no actor yet. */
export async function runPublicAction<Data>(
  work: () => Promise<Data>,
): Promise<ActionResult<Data>> {
  try {
    return { ok: true, data: await work() };
  } catch (error) {
    unstable_rethrow(error);
    return { ok: false, error: await describeError(error) };
  }
}

/** The body of a server action. Errors are returned, as Next hides the message of a thrown one. */
export function runAction<Data>(work: Work<Data>): Promise<ActionResult<Data>> {
  return runPublicAction(async () => {
    const actor = await currentActor();
    if (actor === null) throw new Refusal('unauthorized', 'Sign in first.');
    return work(appContext(), actor);
  });
}
