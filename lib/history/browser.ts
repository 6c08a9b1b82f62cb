// What a browser may import of this feature: pure rules, which need nothing of Node.
export { activityRanges, MAX_UNSENT } from './activity';
export { indentJson, outlineJson, splitJsonLine } from './indent-json';
export { remedyForDelivery, remedyForOutcome } from './remedy';
export { shortId } from './short-id';
export { timelineOf } from './timeline';
