'use client';

import { clsx } from 'clsx';
import { ArrowLeft, LifeBuoy } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useBrand } from './brand-context';

const linkClass =
  'flex h-9 min-w-0 items-center gap-2.5 rounded-lg px-2.5 font-medium text-muted hover:bg-subtle hover:text-ink';

/** The ways to the vendor's application and its help. A frame is in that application already. */
export function BrandLinks({ className }: { className?: string }): ReactNode {
  const t = useTranslations('frame');
  const { name, homeUrl, supportUrl } = useBrand();
  if (homeUrl === undefined && supportUrl === undefined) return null;

  return (
    <div className={clsx('flex gap-0.5', className ?? 'flex-wrap justify-center')}>
      {homeUrl && (
        <a href={homeUrl} className={clsx(linkClass, 'framed:hidden')}>
          <ArrowLeft />
          <span className="truncate">{t('backTo', { name })}</span>
        </a>
      )}
      {supportUrl && (
        <a href={supportUrl} target="_blank" rel="noreferrer" className={linkClass}>
          <LifeBuoy />
          {t('help')}
        </a>
      )}
    </div>
  );
}
