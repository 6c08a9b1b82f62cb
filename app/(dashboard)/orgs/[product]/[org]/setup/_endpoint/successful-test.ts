import type { EndpointView, LastAttempt } from '@/lib/endpoints';

/** The last test, if it got through and no attempt has been made since. */
export function successfulTestOf({ lastTest, lastAttempt }: EndpointView): LastAttempt | null {
  if (lastTest === null || lastTest.cause !== null) return null;
  return lastAttempt === null || lastTest.at >= lastAttempt.at ? lastTest : null;
}
