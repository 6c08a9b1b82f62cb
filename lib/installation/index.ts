// Owns the checks and changes that concern a whole installation: its secret, its migrations and
// the products that are in use. What is wrong stops start-up, with the way out.
export { applyProductIfNew, applyProducts, previewStart } from './apply-products';
export { changeSecret } from './change-secret';
export {
  archiveEventType,
  checkEventType,
  getEventType,
  listEventTypes,
  listEventTypesInput,
  putEventType,
  readTypeTimes,
  type EventTypeView,
} from './event-types';
export { checkInstallation, checkSecret, isMigrated, isReachable } from './readiness';
export { countProductData, removeProduct } from './remove-product';
