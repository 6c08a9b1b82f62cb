import type { OrganizationRef } from '@/lib/values/vocabulary';

export interface QueryProps {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export interface OrganizationProps {
  params: Promise<{ product: string; org: string }>;
}

/** The URL's query, with the first value of each name, and without the empty ones. */
export async function queryOf({ searchParams }: QueryProps): Promise<Record<string, string>> {
  const query: Record<string, string> = {};
  for (const [name, values] of Object.entries(await searchParams)) {
    const value = Array.isArray(values) ? values[0] : values;
    if (value) query[name] = value;
  }
  return query;
}

export async function organizationOf({ params }: OrganizationProps): Promise<OrganizationRef> {
  const { product, org } = await params;
  return { productId: product, externalId: org };
}
