// Owns how much of its plan an organization has used in the present hour. The count changes only
// under the organization's lock, which makes it exact.
export {
  learnPlans,
  readQuota,
  roomIn,
  saveQuotasSql,
  spend,
  toQuota,
  type OrganizationQuota,
  type Quota,
  type Usage,
} from './quota';
