export const environments = ['live', 'test'] as const;
export type Environment = (typeof environments)[number];

export const endpointModes = ['event', 'batch', 'summary', 'poll'] as const;
export type EndpointMode = (typeof endpointModes)[number];

/** What an endpoint's deliveries are. A reader in poll mode fetches those of event mode. */
export function kindOfMode(mode: EndpointMode): Exclude<EndpointMode, 'poll'> {
  return mode === 'poll' ? 'event' : mode;
}

export const endpointFormats = ['json', 'slack', 'discord', 'teams'] as const;
export type EndpointFormat = (typeof endpointFormats)[number];
export type ChatFormat = Exclude<EndpointFormat, 'json'>;

/** The type of a test in event mode. */
export const PING_TYPE = 'ping';

export const endpointStatuses = ['active', 'failing', 'paused'] as const;
export type EndpointStatus = (typeof endpointStatuses)[number];

export const deliveryKinds = ['event', 'batch', 'summary', 'test'] as const;
export type DeliveryKind = (typeof deliveryKinds)[number];

export const deliveryStatuses = ['pending', 'delivered', 'failed', 'cancelled'] as const;
export type DeliveryStatus = (typeof deliveryStatuses)[number];

export const memberRoles = ['owner', 'member'] as const;
export type MemberRole = (typeof memberRoles)[number];

export const staffRoles = ['support', 'operator'] as const;
export type StaffRole = (typeof staffRoles)[number];

export const keyRoles = ['publish', 'read', 'admin'] as const;
export type KeyRole = (typeof keyRoles)[number];

/** An organization as the outside world names it. */
export interface OrganizationRef {
  productId: string;
  externalId: string;
}

export const ORGANIZATION_ID_RULE =
  "An organization's id is 1 to 128 of A-Z a-z 0-9 . _ - and not dots alone.";

export function isOrganizationId(text: string): boolean {
  return /^[A-Za-z0-9._-]{1,128}$/.test(text) && !/^\.+$/.test(text);
}
