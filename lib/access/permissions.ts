import type { Actor } from './actor';
import { Refusal } from '@/lib/values/refusal';

type Role =
  | 'owner'
  | 'member'
  | 'portal_owner'
  | 'portal_member'
  | 'support'
  | 'operator'
  | 'publish_key'
  | 'read_key'
  | 'admin_key'
  | 'live_admin_key';

const managers: Role[] = ['owner', 'portal_owner', 'operator', 'admin_key'];

const rolesByPermission = {
  publish: ['publish_key', 'admin_key'],
  read: [...managers, 'member', 'portal_member', 'support', 'read_key'],
  /** More of an endpoint's URL than its origin. */
  see_urls: managers,
  manage_endpoints: managers,
  /** An endpoint's secret and headers, where its product has `svixApi`. */
  read_credentials: ['admin_key'],
  /** Resend and Retry now. */
  resend: [...managers, 'support'],
  recover_past_quota: ['operator', 'admin_key'],
  /** Withdraw and Erase. */
  withdraw_events: ['operator', 'admin_key'],
  read_members: ['owner', 'member', 'support', 'operator'],
  manage_members: ['owner', 'operator', 'live_admin_key'],
  manage_organization_keys: ['owner', 'operator'],
  /** It names members, keys and staff, which a portal link must not reveal. */
  read_audit_log: ['owner', 'support', 'operator'],
  /** The overview and refused publishes. */
  read_installation: ['support', 'operator'],
  manage_organizations: ['operator', 'live_admin_key'],
  manage_event_types: ['operator', 'live_admin_key'],
  make_portal_links: ['operator', 'live_admin_key'],
  manage_alerts: ['operator', 'admin_key'],
  /** Staff, and the keys of whole products. */
  manage_installation: ['operator'],
} satisfies Record<string, Role[]>;

export type Permission = keyof typeof rolesByPermission;

function rolesOf(actor: Actor, organizationId: number | null): Role[] {
  switch (actor.kind) {
    case 'system':
      return ['operator'];
    case 'key':
      return actor.role === 'admin' && actor.environment === 'live'
        ? ['admin_key', 'live_admin_key']
        : [`${actor.role}_key`];
    case 'portal':
      return actor.organizationId === organizationId ? [`portal_${actor.role}`] : [];
    case 'user': {
      const memberRole = organizationId === null ? null : actor.memberships.get(organizationId);
      return [actor.staffRole, memberRole].filter((role) => role !== null && role !== undefined);
    }
  }
}

/**
 * Whether the actor's role allows this. Which organizations a key reaches is not judged here, but
 * by the look-up that found the organization.
 */
export function can(
  actor: Actor,
  permission: Permission,
  organizationId: number | null = null,
): boolean {
  const allowed: Role[] = rolesByPermission[permission];
  return rolesOf(actor, organizationId).some((role) => allowed.includes(role));
}

export function authorize(
  actor: Actor,
  permission: Permission,
  organizationId: number | null = null,
): void {
  if (can(actor, permission, organizationId)) return;

  const message =
    actor.kind === 'key'
      ? `A ${actor.environment} key with the role "${actor.role}" may not make this call.`
      : 'Your role does not allow this.';
  throw new Refusal('forbidden', message);
}
