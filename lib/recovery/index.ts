// Owns what an endpoint has missed, and the ways to put that right: Resend and Recover. What was
// missed is computed from the history alone, and asking twice sends nothing twice.
export { advanceRecovery } from './advance-recovery';
export { dismissMissed, dismissMissedInput, readMissed, type Missed } from './missed';
export { recoverEndpoint, recoverEndpointInput, type RecoveryCount } from './recover-endpoint';
export { resendDelivery } from './resend-delivery';
export { selectMissed } from './selection';
