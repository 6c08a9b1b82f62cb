// Owns the audit log. An entry is written in the transaction of the change that it tells of, and
// never holds a secret or more of a URL than its origin.
export type { AuditAction, AuditDetails } from './audit';
export { listAuditEntries, type AuditEntryView } from './list-audit-entries';
export {
  endpointChange,
  labelOf,
  organizationChange,
  recordChange,
  recordChanges,
  recordEndpointChange,
  recordOrganizationDeletion,
  type Change,
} from './record-change';
