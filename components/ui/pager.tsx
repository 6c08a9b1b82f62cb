'use client';

import { ChevronRight, ChevronsLeft } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { withQuery } from '@/lib/values/with-query';
import { ButtonLink } from './button';

/** The foot of a Card with a list. It changes `cursor` in the URL, and keeps the rest. */
export function Pager({ nextCursor }: { nextCursor: string | null }): ReactNode {
  const t = useTranslations('common.pager');
  const pathname = usePathname();
  const query = Object.fromEntries(useSearchParams());
  if (!query.cursor && nextCursor === null) return null;

  return (
    <nav aria-label={t('label')} className="flex gap-2 border-t px-4 py-3 sm:px-5">
      {query.cursor && (
        <ButtonLink size="sm" href={withQuery(pathname, { ...query, cursor: null })}>
          <ChevronsLeft />
          {t('newest')}
        </ButtonLink>
      )}
      {nextCursor !== null && (
        <ButtonLink
          size="sm"
          className="ml-auto"
          href={withQuery(pathname, { ...query, cursor: nextCursor })}
        >
          {t('older')}
          <ChevronRight />
        </ButtonLink>
      )}
    </nav>
  );
}
