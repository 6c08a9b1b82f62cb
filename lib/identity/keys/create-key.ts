import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import type { FromForm } from '@/lib/values/edit';
import { nameInput } from '@/lib/values/name';
import { parseInput } from '@/lib/values/parse-input';
import { authorize } from '@/lib/access/permissions';
import { Refusal } from '@/lib/values/refusal';
import { environments, keyRoles } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { issueKey, type NewKey } from './issue-key';

export const createKeyInput = z.strictObject({
  name: nameInput.optional(),
  product: z.string(),
  environment: z.enum(environments),
  role: z.enum(keyRoles),
});

/** Makes a key for all organizations of a product. */
export async function createKey(
  ctx: Context,
  actor: Actor,
  input: unknown,
  form: FromForm = {},
): Promise<NewKey> {
  authorize(actor, 'manage_installation');
  const { name, product: productId, environment, role } = parseInput(createKeyInput, input);

  const product = ctx.products.get(productId);
  if (product === undefined) {
    const message = `product: must be one of ${[...ctx.products.keys()].join(', ')}`;
    throw new Refusal('invalid_request', message, { field: 'product' });
  }
  return issueKey(ctx, actor, { name, product, environment, role, organization: null }, form);
}
