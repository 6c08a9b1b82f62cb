// Owns what goes on the wire: the bodies of each format, signatures, the address guard and the
// HTTP sender. Every format is a `Destination`, and a receiver's failure is a result, never an
// error.
export { failureCauses, type AttemptResult, type FailureCause } from './attempt';
export { BATCH_WAIT_MS, cutIntoBatches, MAX_BATCH_BYTES, MAX_BATCH_EVENTS } from './batching';
export type { ChatProduct } from './chat/card';
export { suggestFormat } from './chat';
export {
  describeCertificate,
  readClientCertificate,
  type ClientCertificate,
} from './credentials/client-certificate';
export type { OAuthSettings } from './credentials/request-token';
export { destinationOf } from './destination';
export { createSender } from './http/create-sender';
export { checkCustomHeaders } from './http/custom-headers';
export { cleanEndpointUrl, maySendTo } from './http/endpoint-url';
export { expiredFailure, unfetchedFailure } from './http/failures';
export {
  MAX_LIVE_SECRETS,
  newSecret,
  schemeKeyOf,
  SECRET_OVERLAP_MS,
  standardKeyOf,
} from './http/secret';
export { checkProxy, isProxyError } from './http/proxy';
export type { SigningSecret } from './http/secret';
export type { Sender } from './http/sender';
export { compileScheme, signedHeaders } from './http/signature';
export { batchItemNames, bodyType, jsonBody } from './json-body';
export type { BatchMessage, EventRecord, Message, SummaryMessage } from './message';
export {
  openCredentials,
  openEndpoint,
  type OpenEndpoint,
  type Outgoing,
  type SendableEndpoint,
} from './open-endpoint';
export { exampleMessage, testMessage } from './test-message';
