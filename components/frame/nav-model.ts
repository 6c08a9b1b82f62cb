import type { OrganizationRef } from '@/lib/values/vocabulary';

export interface NavLink {
  icon:
    | 'overview'
    | 'setup'
    | 'events'
    | 'deliveries'
    | 'people'
    | 'audit'
    | 'organizations'
    | 'alerts'
    | 'keys'
    | 'staff';
  label: string;
  href: string;
}

export interface NavOrganization extends OrganizationRef {
  name: string;
  productName: string;
  links: NavLink[];
}

export interface Navigation {
  staffLinks: NavLink[];
  /** Those that the viewer belongs to. */
  organizations: NavOrganization[];
  /** By id, those that the viewer has to do with. */
  productNames: Record<string, string>;
  /** An `organizationKey`. */
  lastVisited: string | null;
}

export function organizationKey({ productId, externalId }: OrganizationRef): string {
  return `${productId}/${externalId}`;
}
