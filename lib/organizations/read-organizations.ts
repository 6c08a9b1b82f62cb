import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { Row, Prisma } from '@/lib/platform/database/database';
import { containsText } from '@/lib/platform/database/contains-text';
import { authorizeKey, organizationScope, reachOrganization, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { z } from 'zod';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput, storableText } from '@/lib/values/parse-input';

export interface OrganizationView extends OrganizationRef {
  uid?: string;
  name: string;
  plan: string;
  createdAt: Date;
}

export function toOrganizationView(organization: Row.Organization): OrganizationView {
  const { productId, externalId, uid, name, plan, createdAt } = organization;
  return { productId, externalId, ...(uid !== null && { uid }), name, plan, createdAt };
}

export async function getOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
): Promise<OrganizationView> {
  return toOrganizationView(await reachOrganization(ctx, actor, ref, 'read'));
}

// The cursor is the sort key itself, so it still works once its organization is deleted.
const CURSOR = /^(\d{1,14})~([\w-]+)~([\w.-]+)$/;

function cursorOf({ createdAt, productId, externalId }: Row.Organization): string {
  return `${createdAt.getTime()}~${productId}~${externalId}`;
}

function afterCursor(cursor: string): Prisma.OrganizationWhereInput {
  const [time, productId, externalId] = cursor.split('~');
  const createdAt = new Date(Number(time));
  return {
    OR: [
      { createdAt: { lt: createdAt } },
      { createdAt, productId: { lt: productId } },
      { createdAt, productId, externalId: { lt: externalId } },
    ],
  };
}

function matching(text: string): Prisma.OrganizationWhereInput {
  const part = containsText(text);
  return { OR: [{ name: part }, { externalId: part }, { uid: part }] };
}

export const listOrganizationsInput = z.object({
  q: storableText.trim().max(200).optional().describe('A part of the name or id, in any case.'),
  product: storableText.optional(),
  limit: pageLimit,
  cursor: z.string().regex(CURSOR, 'must be the next_cursor of an earlier page').optional(),
});

/** The organizations that the actor reaches, newest first. */
export async function listOrganizations(
  ctx: Context,
  actor: Actor,
  input: unknown = {},
): Promise<Page<OrganizationView> & { total: number }> {
  authorizeKey(actor, 'read');
  const { q, product, limit, cursor } = parseInput(listOrganizationsInput, input);

  const filters = [
    organizationScope(actor),
    product ? { productId: product } : {},
    q ? matching(q) : {},
  ];
  const total = await ctx.db.organization.count({ where: { AND: filters } });
  const rows = await ctx.db.organization.findMany({
    where: { AND: [...filters, cursor ? afterCursor(cursor) : {}] },
    orderBy: [{ createdAt: 'desc' }, { productId: 'desc' }, { externalId: 'desc' }],
    take: limit + 1,
  });
  const { items, nextCursor } = toPage(rows, limit, cursorOf);
  return { items: items.map(toOrganizationView), nextCursor, total };
}
