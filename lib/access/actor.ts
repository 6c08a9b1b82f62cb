import type { Environment, KeyRole, MemberRole, StaffRole } from '@/lib/values/vocabulary';

/** Roles are read anew for each request, so taking one away works at once. */
export interface UserActor {
  kind: 'user';
  userId: string;
  email: string;
  staffRole: StaffRole | null;
  /** By the organization's internal id. */
  memberships: ReadonlyMap<number, MemberRole>;
}

/** The holder of a portal link. The address is a label and confers nothing. */
export interface PortalActor {
  kind: 'portal';
  email: string;
  organizationId: number;
  role: MemberRole;
}

export interface KeyActor {
  kind: 'key';
  keyId: string;
  name: string;
  productId: string;
  environment: Environment;
  role: KeyRole;
  /** Set on a key that is confined to one organization. */
  organizationId: number | null;
}

/** The command line and the worker. */
export interface SystemActor {
  kind: 'system';
}

/** Whoever is signed in to the dashboard. */
export type PersonActor = UserActor | PortalActor;

export type Actor = PersonActor | KeyActor | SystemActor;

export const systemActor: SystemActor = { kind: 'system' };
