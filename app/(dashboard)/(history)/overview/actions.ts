'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { resumeEndpoints, type ResumeResult } from '@/lib/endpoints';
import { listPausedByFailures } from '@/lib/overview';

export async function listPausedAction(): Promise<ActionResult<string[]>> {
  return runAction(listPausedByFailures);
}

export async function resumeManyAction(ids: string[]): Promise<ActionResult<ResumeResult[]>> {
  return runAction((ctx, actor) => resumeEndpoints(ctx, actor, { ids }));
}
