// Where things are in the dashboard, for its own links and for those in e-mail and chat.
import type { OrganizationRef } from './vocabulary';

export type OrganizationPage = 'setup' | 'people' | 'audit';

export function organizationPath(organization: OrganizationRef, page: OrganizationPage): string {
  return `/orgs/${organization.productId}/${organization.externalId}/${page}`;
}

export function endpointPath(organization: OrganizationRef, endpointId: string): string {
  return `${organizationPath(organization, 'setup')}#${endpointId}`;
}

export function deliveryPath(id: string): string {
  return `/deliveries/${id}`;
}

export function eventPath(id: string): string {
  return `/events/${id}`;
}
