// Owns endpoints in poll mode: the read, its cursor and its wait, and what follows when nobody
// reads. Their events are ordinary pending deliveries, which no worker sends. A cursor acknowledges
// only what has been handed out, so no event is skipped.
export { expireUnread, justExpiredSql } from './expire-unread';
export { leavePolling, queueTest } from './hooks';
export { pollEndpoint, pollQuery, type PolledMessage } from './poll-endpoint';
export { NO_URL, pollUrl, refusePushSettings } from './settings';
export { WaitingReaders } from './waiting-readers';
