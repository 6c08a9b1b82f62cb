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

/** Set-up, with the endpoint's Recover dialog open from a given time. */
export function recoverPath(organization: OrganizationRef, endpointId: string, from: Date): string {
  const query = `recover=${endpointId}&from=${from.toISOString()}`;
  return `${organizationPath(organization, 'setup')}?${query}#${endpointId}`;
}

export function activityPath(endpointId: string): string {
  return `/endpoints/${endpointId}`;
}

export function historyPath(list: 'events' | 'deliveries', organization: OrganizationRef): string {
  return `/${list}?product=${organization.productId}&organization=${organization.externalId}`;
}
