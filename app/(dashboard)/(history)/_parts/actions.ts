'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { resendDelivery } from '@/lib/services/deliveries/resend-delivery';
import { retryEndpoint } from '@/lib/services/endpoints/retry-endpoint';

export async function resendAction(deliveryId: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => resendDelivery(ctx, actor, deliveryId));
}

export async function retryAction(endpointId: string): Promise<ActionResult<void>> {
  return runAction(async (ctx, actor) => {
    await retryEndpoint(ctx, actor, endpointId);
  });
}
