import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { Row } from '@/lib/platform/database/database';

export interface OrganizationView extends OrganizationRef {
  name: string;
  plan: string;
  createdAt: Date;
}

export function toOrganizationView(organization: Row.Organization): OrganizationView {
  const { productId, externalId, name, plan, createdAt } = organization;
  return { productId, externalId, name, plan, createdAt };
}
