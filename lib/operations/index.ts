// Owns the actions on many events at once: Recover, Replay, Withdraw and Erase. Each is counted
// when it is asked for, and then done by the worker in short steps that survive a crash.
export { actOnList, offeredKinds, type ListAction, type ListAnswer } from './act-on-list';
export { advanceOperation } from './advance-operation';
export type { Started } from './operation';
export { getOperation, listRecentOperations, type OperationView } from './read-operations';
export { recoverEndpoint, type RecoveryStarted } from './recover/recover-endpoint';
export { replayEndpoint } from './replay/replay-endpoint';
export { selectionInput } from './selection';
export { eraseEvents, eraseEventsInput } from './withdraw/erase-events';
export { withdrawEvents, type Withdrawn } from './withdraw/withdraw-events';
export { eraseAnswer } from './withdraw/erase-answer';
