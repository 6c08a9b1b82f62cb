// Owns who is acting and what they may reach. Every look-up goes through an actor's scope, so what
// lies outside it answers as if it did not exist.
export { systemActor, type Actor, type KeyActor, type PersonActor } from './actor';
export { createOnce, holdRequest, type HeldRequest } from './create-once';
export { lockOrganization } from './lock-organization';
export { authorize, can, type Permission } from './permissions';
export {
  authorizeKey,
  reachEndpoint,
  reachOrganization,
  reachProduct,
  type EndpointWithOrganization,
} from './reach';
export {
  endpointScope,
  endpointScopeById,
  isCustomer,
  organizationScope,
  organizationScopeById,
  scopeOf,
} from './scope';
export { takeTurn } from './take-turn';
