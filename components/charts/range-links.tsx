import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { ChartRange } from '@/lib/history';

interface RangeLinksProps {
  ranges: readonly ChartRange[];
  current: ChartRange;
  hrefOf: (range: ChartRange) => string;
}

export function RangeLinks({ ranges, current, hrefOf }: RangeLinksProps): ReactNode {
  const t = useTranslations('activity');
  return (
    <nav aria-label={t('period')} className="flex rounded-lg border bg-subtle p-0.5">
      {ranges.map((range) => (
        <Link
          key={range}
          href={hrefOf(range)}
          scroll={false}
          prefetch={false}
          aria-current={range === current}
          className={clsx(
            'rounded-md px-2.5 py-1 text-[0.8125rem]/5 font-medium whitespace-nowrap',
            range === current
              ? 'bg-surface shadow-xs ring-1 ring-line'
              : 'text-muted hover:text-ink',
          )}
        >
          {t(`range.${range}`)}
        </Link>
      ))}
    </nav>
  );
}
