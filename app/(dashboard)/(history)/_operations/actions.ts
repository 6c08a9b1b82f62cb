'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { actOnList, type ListAction, type ListAnswer } from '@/lib/operations';

/** A preview comes here too and not to a read, as a text to erase must not stand in a URL. */
export async function listAction(action: ListAction): Promise<ActionResult<ListAnswer>> {
  return runAction((ctx, actor) => actOnList(ctx, actor, action));
}
