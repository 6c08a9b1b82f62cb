// Owns the way in: it checks an event, decides its outcome at each endpoint, and stores both. An
// event is acknowledged only once it is committed, and a refusal leaves a note without data.
export {
  publishEvent,
  publishEvents,
  refuseUnreadRequest,
  type PublishOptions,
} from './publish-events';
export { idempotencyKeyInput, MAX_BULK_EVENTS, publishEventInput } from './publish-input';
export { readEnvelope } from './read-request';
export { toReference } from './references';
export { eraseContents, eraseKeys, eraseNotesByReference, eraseNotesByText } from './erase';
export { erasedKeySql, isErasedKey } from './idempotency';
