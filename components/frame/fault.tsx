'use client';

import { CloudOff } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';

export function Fault(): ReactNode {
  const t = useTranslations('frame.fault');
  return (
    <EmptyState
      level={1}
      icon={CloudOff}
      title={t('title')}
      actions={<Button onClick={() => window.location.reload()}>{t('retry')}</Button>}
    >
      {t('text')}
    </EmptyState>
  );
}
