// Owns the figures of the whole installation, for staff, the metrics and `postbode doctor`. It
// writes nothing.
export { getFirstSteps } from './get-first-steps';
export {
  getOverview,
  listPausedByFailures,
  type OrganizationAtLimit,
  type Overview,
  type TroubledEndpoint,
} from './get-overview';
export { getTraffic, type FailureGroup, type Traffic } from './get-traffic';
export { listFailures } from './list-failures';
export { readQueueHealth, type QueueHealth } from './read-queue-health';
export { countEndpointsByState, countPendingDeliveries, type StateCount } from './read-gauges';
