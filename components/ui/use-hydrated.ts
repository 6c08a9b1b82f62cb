import { useSyncExternalStore } from 'react';

const subscribeToNothing = () => (): void => undefined;

/** False on the server and while its HTML is taken over, true from then on. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    subscribeToNothing,
    () => true,
    () => false,
  );
}
