// Owns an endpoint's settings and secrets, and what an owner does with them. Each change is made
// under the organization's lock, so no event slips past it, and is told to the worker.
export { pauseEndpoint, resumeEndpoint, retryEndpoint } from './control-sending';
export {
  checkNewEndpoint,
  createEndpoint,
  createEndpointInput,
  insertEndpoints,
  refuseIfFull,
  refuseIfOld,
  type NewEndpoint,
} from './create-endpoint';
export { deleteEndpoint, removeEndpoint } from './delete-endpoint';
export { amendEndpoint, readPlainHeaders, readSecret } from './credentials';
export type { EditableSettings } from './editable-settings';
export {
  chooseOffered,
  MAX_RATE_PER_MINUTE,
  usualMode,
  usualSummaryMinutes,
  type EndpointSettings,
} from './endpoint-settings';
export { withPlainDefaults } from './plain-settings';
export {
  readEndpointViews,
  type EndpointView,
  type EndpointWithSecret,
  type LastAttempt,
} from './endpoint-view';
export {
  getEndpoint,
  hasStatus,
  listAllEndpoints,
  listEndpoints,
  listEndpointsQuery,
} from './read-endpoints';
export { noSecurity } from './receiver-security/settings';
export { warnOfExpiringCertificates } from './receiver-security/warn-of-expiry';
export { resumeEndpoints, resumeEndpointsInput, type ResumeResult } from './resume-endpoints';
export { openSettings } from './seal-settings';
export { endOverlap, replaceSecret, rotateSecret, rotateSecretInput } from './secrets';
export { sendTest, sendTestInput, type TestResult } from './send-test';
export { getSetup, type Setup, type SetupEndpoint } from './setup/get-setup';
export type { RecoveryProgress } from './setup/read-recoveries';
export {
  applyChanges,
  makesRetriesDue,
  toChanges,
  updateEndpoint,
  updateEndpointInput,
} from './update-endpoint';
