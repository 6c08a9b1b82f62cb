// Owns what an endpoint has missed, and how that is sent again. What was missed is computed from
// the history alone, so asking twice sends nothing twice.
export { dismissMissed, dismissMissedInput, readMissed, type Missed } from './missed';
export { resendDelivery } from './resend-delivery';
export {
  anyOfSql,
  isSelectedSql,
  isTakenSql,
  lostWithDeliveriesSql,
  neverSentSql,
  selectMissed,
  selectSince,
  type Selection,
} from './selection';
export { deliveryIdsOf, sendAnew, sendLosses, type Loss, type Sendable } from './send-losses';
export { skipDelivery } from './skip-delivery';
