import { useQuery, type DefinedUseQueryResult, type UseQueryResult } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { SECOND } from '@/lib/values/time';
import { withQuery, type Query } from '@/lib/values/with-query';
import { decodeRead, type ReadHandler } from './read-format';

type DataOf<Handler> = Handler extends ReadHandler<infer Data> ? Data : never;

interface ReadOptions<Data> {
  query?: Query;
  /** What the page read on the server, for this same query. */
  initialData?: Data;
  /** Milliseconds between reads, while the tab is visible. */
  refetchInterval?: number | false;
  enabled?: boolean;
}

/** How often a page that follows the news asks for them. */
export const REFRESH_MS = 3 * SECOND;
/** A connection that hangs must show as a failure, and not as a page without news. */
const READ_LIMIT_MS = 10 * SECOND;

const accessCodes = ['unauthorized', 'forbidden', 'not_found'];

/** Reads a route made with `defineRead`: `useRead<typeof GET>('/api/reads/…')`. */
export function useRead<Handler extends ReadHandler<unknown>>(
  path: string,
  options: ReadOptions<DataOf<Handler>> & { initialData: DataOf<Handler> },
): DefinedUseQueryResult<DataOf<Handler>>;
export function useRead<Handler extends ReadHandler<unknown>>(
  path: string,
  options?: ReadOptions<DataOf<Handler>>,
): UseQueryResult<DataOf<Handler>>;
export function useRead(
  path: string,
  { query = {}, ...options }: ReadOptions<unknown> = {},
): UseQueryResult {
  const router = useRouter();
  const url = withQuery(path, query);

  return useQuery({
    ...options,
    queryKey: [url],
    // By default a read waits in silence while the browser is offline.
    networkMode: 'always',
    refetchOnReconnect: true,
    async queryFn({ signal }) {
      const response = await fetch(url, {
        signal: AbortSignal.any([signal, AbortSignal.timeout(READ_LIMIT_MS)]),
      });
      const result = decodeRead(await response.text());
      if (result.ok) return result.data;

      // Access has ended since the page was made. Made anew, it says so or asks to sign in.
      if (accessCodes.includes(result.error.code)) router.refresh();
      throw new Error(result.error.message);
    },
  });
}
