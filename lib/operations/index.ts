// Owns the actions on many events at once: Recover, Replay, Withdraw and Erase. Each is counted
// when it is asked for, and then done by the worker in short steps that survive a crash.
export { advanceOperation } from './advance-operation';
export {
  recoverEndpoint,
  recoverEndpointInput,
  type RecoveryCount,
} from './recover/recover-endpoint';
