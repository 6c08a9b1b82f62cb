import { useTimeZone } from 'next-intl';
import { useHydrated } from './use-hydrated';

const browserZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The browser's time zone. The server goes by a cookie from the last visit, or else by UTC. */
export function useViewerZone(): string {
  const rememberedZone = useTimeZone() ?? 'UTC';
  return useHydrated() ? browserZone : rememberedZone;
}
