// Owns the states of deliveries and outcomes, and the scheduler that moves them along. Only
// `store/` writes them, as named transitions. A delivery is sent at least once, always with the
// same bytes, and a fault of ours uses up no attempt.
export { raiseAlerts, readListeners, type Alert } from './alerts/raise';
export { tellOfReturnedReaders, tellOfStoppedReader, type LaneBeforeTurn } from './alerts/readers';
export { alertOfLoss } from './alerts/trouble';
export { draftBatches, isHeldSql, takeDropped } from './batches';
export {
  cancelQueued,
  pauseLocked,
  refuseIfPaused,
  reviseLane,
  startEpoch,
  stopSending,
} from './changes';
export {
  bodyOf,
  draftDelivery,
  eventIdsOf,
  readEventRecords,
  writeBody,
  type DeliveryDetails,
  type DeliveryDraft,
  type Recipient,
} from './draft';
export { endpointStatus } from './health';
export { lines } from './lines';
export {
  outcomeOf,
  outcomes,
  withdrawnOutcomeOf,
  type Decision,
  type DeliveryState,
  type Outcome,
} from './outcome';
export { arrangeFor, askForSorting, takesTurns } from './ordering';
export { readRemains, redraft, type Remains } from './redraft';
export { Scheduler } from './scheduler/scheduler';
export { hasArrivedElsewhereSql } from './store/arrivals';
export { heldEventsSql, markEmptied, markSkipped, recordTest } from './store/end';
export { eraseAnswers, eraseBatchCopies, eraseOwnCopies, replaceAnswer } from './store/erase';
export {
  acknowledge,
  expireTests,
  expireUnfetched,
  handOut,
  takeBackPage,
  type HandedOut,
} from './store/hand-out';
export { lockEndpoint, lockHistories, lockHistory, lockLane } from './store/locks';
export { announce, newsChannel, newsOf, parseNews } from './store/news';
export {
  acceptSql,
  markSummarized,
  queueDeliveries,
  queueTestDelivery,
  type OutcomeDraft,
} from './store/queue';
export { headsSql } from './store/read-due';
export {
  removeEndedDeliveriesSql,
  removeEventsSql,
  removeUnsentSql,
  stillToSendSql,
} from './store/remove';
export { noteReplays } from './store/replays';
export { bringRetriesForward, sendAgain } from './store/requeue';
export { allShardNumbers, readFences, SHARD_COUNT } from './store/shards';
export {
  countArrived,
  ERASED_DATA,
  findWithdrawn,
  isWhollyWithdrawnSql,
  isWithdrawnSql,
  markWithdrawn,
  withdrawalCountSql,
} from './store/withdrawals';
export { delayOfStep, foldTraffic, isCustomerSql } from './store/traffic';
export { readBatchBlockers, readBlockers, type Blocker } from './store/turns';
export { closeWindowEarly, openWindow } from './summaries/change-window';
export { closeDueWindows } from './summaries/close-due-windows';
export {
  countingWindow,
  firstWindow,
  openWindowOf,
  STRAGGLER_WAIT_MS,
  type OpenWindow,
} from './summaries/summary-window';
export { countInSummaries } from './summaries/write-summaries';
export { untangleBatches } from './untangle-batches';
export { settleWithdrawn, takeOutOfQueue } from './withdrawing';
export { isAliveSql, reportPresence, tellOfNetworkDown, withdrawPresence } from './worker-presence';
