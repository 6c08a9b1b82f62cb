import type { Environment, KeyRole, OrganizationRef } from '@/lib/values/vocabulary';
import type { Row } from '@/lib/platform/database/database';

export interface KeyView {
  id: string;
  name: string;
  /** The key's last characters. */
  hint: string;
  productId: string;
  environment: Environment;
  role: KeyRole;
  /** Set on a key that is confined to one organization. */
  organization: (OrganizationRef & { name: string }) | null;
  createdAt: Date;
}

export function toKeyView(key: Row.ApiKey, organization: Row.Organization | null): KeyView {
  return {
    id: key.id,
    name: key.name,
    hint: key.hint,
    productId: key.productId,
    environment: key.environment,
    role: key.role,
    organization: organization && {
      productId: organization.productId,
      externalId: organization.externalId,
      name: organization.name,
    },
    createdAt: key.createdAt,
  };
}
