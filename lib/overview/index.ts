// Owns the figures of the whole installation, for staff, the metrics and `postbode doctor`. It
// writes nothing.
export { getFirstSteps } from './get-first-steps';
export {
  getOverview,
  type OrganizationAtLimit,
  type Overview,
  type TroubledEndpoint,
} from './get-overview';
export { readQueueHealth, type QueueHealth } from './read-queue-health';
