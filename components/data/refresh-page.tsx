'use client';

import { useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import type { ReadHandler } from './read-format';
import { REFRESH_MS, useRead } from './use-read';

/**
 * Keeps what the server rendered up to date, and shows `whenStale` while it cannot. A small read
 * goes first, as Next answers a refresh that fails by leaving the page.
 */
export function RefreshPage({ whenStale }: { whenStale?: ReactNode }): ReactNode {
  const router = useRouter();
  const { dataUpdatedAt, isError } = useRead<ReadHandler<string>>('/api/reads/viewer', {
    // A query of its own keeps this apart from the frame's read.
    query: { for: 'refresh' },
    initialData: '',
    refetchInterval: 2 * REFRESH_MS,
  });
  const [shownAt] = useState(dataUpdatedAt);

  useEffect(() => {
    if (dataUpdatedAt !== shownAt) router.refresh();
  }, [dataUpdatedAt, shownAt, router]);
  return isError && whenStale;
}
