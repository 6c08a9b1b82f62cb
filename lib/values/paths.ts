// Where things are in the dashboard, for its own links and for those in e-mail and chat.
import { ALERT_PRODUCT_ID } from './alerts';
import type { OrganizationRef } from './vocabulary';

export type OrganizationPage = 'setup' | 'people' | 'audit';

const ALERTS_PATH = '/admin/alerts';

export function organizationPath(organization: OrganizationRef, page: OrganizationPage): string {
  if (organization.productId === ALERT_PRODUCT_ID) return ALERTS_PATH;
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
  if (organization.productId === ALERT_PRODUCT_ID) return ALERTS_PATH;
  return `/${list}?product=${organization.productId}&organization=${organization.externalId}`;
}

/** Where a portal link opens. No other link is taken there, as the page may be in a frame. */
export function portalLinkPath(productId: string): string {
  return `/sign-in/portal/${productId}`;
}

/** The id in a `portalLinkPath`. */
export function productOfPortalLinkPath(pathname: string): string | undefined {
  return /^\/sign-in\/portal\/([^/]+)$/.exec(pathname)?.[1];
}

/** The id of the product that a path or its query names. It may be of no product at all. */
export function productNamedIn(path: string | null): string | undefined {
  const inPath = /^\/(?:orgs|catalog|sign-in\/portal)\/([^/?#]+)/.exec(path ?? '');
  return (inPath ?? /[?&]product=([^&#]+)/.exec(path ?? ''))?.[1];
}
