'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import type { ShownKey } from '@/components/keys/new-key-dialog';
import { productById, sampleCommand } from '@/lib/catalog';
import { cancelKeyRequest, createKey, revokeKey } from '@/lib/identity';
import { listOrganizations } from '@/lib/organizations';
import type { FromForm } from '@/lib/values/edit';

export async function createKeyAction(
  input: unknown,
  form: FromForm,
): Promise<ActionResult<ShownKey>> {
  return runAction(async (ctx, actor) => {
    const key = await createKey(ctx, actor, input, form);
    const { items } = await listOrganizations(ctx, actor, { product: key.productId, limit: 2 });
    // Among several, a name picked for the operator could send the example to a real customer.
    const only = items.length === 1 ? items[0] : undefined;
    const usage = sampleCommand({
      publicUrl: ctx.config.publicUrl,
      product: productById(ctx.products, key.productId),
      key,
      organizationId: only?.externalId ?? 'ORGANIZATION_ID',
    });
    return { token: key.token, usage };
  });
}

export async function cancelKeyAction(form: FromForm): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => cancelKeyRequest(ctx, actor, form));
}

export async function revokeKeyAction(id: string): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => revokeKey(ctx, actor, id));
}
