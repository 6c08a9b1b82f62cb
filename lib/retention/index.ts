// Owns the removal of what is past its time, and of deleted organizations. It works in short
// steps, and pruning never removes what is still to be sent.
export { eraseOrganization, eraseSomeHistory, type EraseJob } from './erase-organization';
export { pruneHistory } from './prune-history';
export { pruneRecords } from './prune-records';
