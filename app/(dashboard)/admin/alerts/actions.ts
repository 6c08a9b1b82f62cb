'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { createAlertEndpoint, deleteAlertEndpoint } from '@/lib/alerts';
import { resumeEndpoint, sendTest, type TestResult } from '@/lib/endpoints';
import type { FromForm } from '@/lib/values/edit';

export async function createAlertEndpointAction(
  input: unknown,
  form: FromForm,
): Promise<ActionResult<{ secret: string }>> {
  return runAction(async (ctx, actor) => {
    const { secret } = await createAlertEndpoint(ctx, actor, input, form);
    return { secret };
  });
}

export async function deleteAlertEndpointAction(id: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => deleteAlertEndpoint(ctx, actor, id));
}

export async function testAlertEndpointAction(id: string): Promise<ActionResult<TestResult>> {
  return runAction((ctx, actor) => sendTest(ctx, actor, id));
}

export async function resumeAlertEndpointAction(id: string): Promise<ActionResult<void>> {
  return runAction(async (ctx, actor) => {
    await resumeEndpoint(ctx, actor, id);
  });
}
