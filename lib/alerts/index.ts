// Owns the alert endpoints: who may have them, and whose trouble they hear of. They are endpoints
// like any other, of internal organizations. `lib/delivery/alerts` raises the alerts, as only the
// transaction that causes one can.
export {
  createAlertEndpoint,
  createAlertEndpointInput,
  deleteAlertEndpoint,
  eraseAlertEndpoints,
  listAlertEndpoints,
  listAlertEndpointsQuery,
  type AlertEndpointView,
} from './alert-endpoints';
