'use client';

import { ChevronLeft, ChevronRight, ChevronsLeft } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import type { Listing } from '@/lib/values/page';
import { withQuery } from '@/lib/values/with-query';
import { ButtonLink } from './button';

const footClass = 'flex flex-wrap items-center gap-2 border-t px-4 py-3 first:border-t-0 sm:px-5';

/** The foot of a Card with a list. It changes `cursor` in the URL, and keeps the rest. */
export function Pager({
  nextCursor,
  total,
}: {
  nextCursor: string | null;
  total?: number;
}): ReactNode {
  const t = useTranslations('common.pager');
  const pathname = usePathname();
  const query = Object.fromEntries(useSearchParams());
  if (!query.cursor && nextCursor === null) return null;

  return (
    <nav aria-label={t('label')} className={footClass}>
      {total !== undefined && <p className="text-muted tabular-nums">{t('total', { total })}</p>}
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

interface ListingPagerProps {
  listing: Omit<Listing<unknown>, 'items'>;
  /** Where the URL holds this list's page, as a page may have several lists. */
  name: string;
  label: string;
}

/** The foot of a Card with a counted list. It says which part shows, and leads to the others. */
export function ListingPager({ listing, name, label }: ListingPagerProps): ReactNode {
  const t = useTranslations('common.pager');
  const pathname = usePathname();
  const query = Object.fromEntries(useSearchParams());
  const { page, pageSize, total } = listing;
  if (total <= pageSize) return null;

  const last = Math.min(page * pageSize, total);
  const hrefOf = (other: number): string => withQuery(pathname, { ...query, [name]: other });
  return (
    <nav aria-label={t('labelOf', { list: label })} className={footClass}>
      <p className="mr-auto text-muted tabular-nums">
        {t('range', { first: (page - 1) * pageSize + 1, last, total })}
      </p>
      {page > 1 && (
        <ButtonLink size="sm" scroll={false} prefetch={false} href={hrefOf(page - 1)}>
          <ChevronLeft />
          {t('previous')}
        </ButtonLink>
      )}
      {last < total && (
        <ButtonLink size="sm" scroll={false} prefetch={false} href={hrefOf(page + 1)}>
          {t('next')}
          <ChevronRight />
        </ButtonLink>
      )}
    </nav>
  );
}
