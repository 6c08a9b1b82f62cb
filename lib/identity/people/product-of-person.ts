import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import type { StaffRole } from '@/lib/values/vocabulary';

type Person = { userId: string; staffRole: StaffRole | null } | { organizationId: number };

/**
 * The product whose brand a customer sees: the first of `wishes` that is theirs, and else that of
 * their first organization. Null for staff, who work for all products.
 */
export async function productOfPerson(
  ctx: Context,
  person: Person,
  wishes: (string | null | undefined)[],
): Promise<Product | null> {
  if ('userId' in person && person.staffRole !== null) return null;
  const organizations = await ctx.db.organization.findMany({
    where:
      'userId' in person
        ? { memberships: { some: { userId: person.userId } } }
        : { id: person.organizationId },
    select: { productId: true },
    orderBy: [{ name: 'asc' }, { id: 'asc' }],
  });
  const own = organizations.map(({ productId }) => productId);
  const id = wishes.find((wish) => own.some((each) => each === wish)) ?? own[0];
  return id ? productById(ctx.products, id) : null;
}
