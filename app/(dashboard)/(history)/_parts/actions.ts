'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { resendDelivery, skipDelivery } from '@/lib/recovery';
import { retryEndpoint } from '@/lib/endpoints';

export async function resendAction(deliveryId: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => resendDelivery(ctx, actor, deliveryId));
}

export async function skipAction(deliveryId: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => skipDelivery(ctx, actor, deliveryId));
}

export async function retryAction(endpointId: string): Promise<ActionResult<void>> {
  return runAction(async (ctx, actor) => {
    await retryEndpoint(ctx, actor, endpointId);
  });
}
