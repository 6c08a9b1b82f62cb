// Owns the reading of events, deliveries and attempts: lists, search, charts and exports. It
// writes nothing, and a page takes no longer as the history grows.
export {
  activityStart,
  chartRanges,
  periodsOf,
  type Activity,
  type ChartRange,
  type Period,
} from './activity';
export { exportDeliveries } from './deliveries/export-deliveries';
export { getDeliveryReport, type DeliveryReport } from './deliveries/get-delivery-report';
export { getDelivery, type DeliveryDetail } from './deliveries/get-delivery';
export { listDeliveries, listDeliveriesQuery } from './deliveries/list-deliveries';
export { readDeliveries } from './deliveries/read-deliveries';
export { exportEvents } from './events/export-events';
export { hasOutcomeSql } from './events/find-by-outcome';
export { hasReference } from './events/find-event-ids';
export type { SearchedPage } from './events/find-by-outcome';
export { getEvent, type EventDetail } from './events/get-event';
export { listEvents, listEventsQuery } from './events/list-events';
export { readEvents } from './events/read-events';
export {
  getEndpointActivity,
  getEndpointReport,
  type EndpointReport,
} from './get-endpoint-activity';
export {
  withoutBody,
  withoutData,
  type AttemptSummary,
  type AttemptView,
  type DeliveryView,
  type EndpointLabel,
  type EventView,
  type OrganizationLabel,
  type OutcomeView,
  type ReplayView,
  type WithoutBody,
  type WithoutData,
} from './history';
export { idInput, optionalFilter } from './history-query';
export { indentJson } from './indent-json';
export {
  listFilterChoices,
  listOrganizationChoices,
  reachFiltered,
  type FilterChoices,
  type OrganizationChoices,
} from './list-filter-choices';
export {
  countAttempts,
  listAttempts,
  type AttemptFilter,
  type MessageAttempt,
} from './messages/list-attempts';
export {
  getMessage,
  listMessageDeliveries,
  listMessages,
  type MessageFilter,
  type MessageView,
  type TriedDelivery,
} from './messages/list-messages';
export { labelRelations, toEndpointLabel, toOrganizationLabel } from './read-labels';
export type { Remedy } from './remedy';
export type { Miss } from './search/explain-miss';
export type { OrganizationHit } from './search/find-organizations';
export { findRefusedPublishes, type RefusedPublishView } from './search/find-refused-publishes';
export { countHits, search, type Hits } from './search/search';
export { shortId } from './short-id';
export type { TimelineStep } from './timeline';
export { visibleOrganizationIds, visibleProducts } from './visible-rows';
