export const auditActions = [
  'endpoint_created',
  'endpoint_updated',
  'endpoint_deleted',
  'endpoint_paused',
  'endpoint_resumed',
  'endpoint_tested',
  'endpoint_retried',
  'endpoint_recovered',
  'missed_dismissed',
  'secret_rotated',
  'overlap_ended',
  'delivery_resent',
  'organization_created',
  'organization_updated',
  'organization_deleted',
  'member_added',
  'invitation_resent',
  'member_role_changed',
  'member_removed',
  'portal_link_created',
  'portal_access_ended',
  'staff_set',
  'staff_removed',
  'key_created',
  'key_revoked',
] as const;
export type AuditAction = (typeof auditActions)[number];

/** Support reads these too, so they hold no secret, and of a URL only its origin. */
export type AuditDetails = Record<string, string | number | boolean | null | string[]>;
