import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import type { FromForm } from '@/lib/values/edit';
import { nameInput } from '@/lib/values/name';
import { parseInput } from '@/lib/values/parse-input';
import { productById } from '@/lib/catalog/product';
import { environments, type OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { issueKey, type NewKey } from './issue-key';

export const createOrganizationKeyInput = z.strictObject({
  name: nameInput.optional(),
  environment: z.enum(environments).default('live'),
});

/** Makes a `read` key that sees this organization alone, such as for an owner's MCP client. */
export async function createOrganizationKey(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<NewKey> {
  const organization = await reachOrganization(ctx, actor, ref, 'manage_organization_keys');
  const { name, environment } = parseInput(createOrganizationKeyInput, input);
  const product = productById(ctx.products, organization.productId);
  return issueKey(ctx, actor, { name, product, environment, role: 'read', organization }, form);
}
