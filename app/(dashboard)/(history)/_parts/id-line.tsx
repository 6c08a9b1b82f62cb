import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';

export function IdLine({ id }: { id: string }): ReactNode {
  const t = useTranslations('history.fields');
  return (
    <span className="flex items-center gap-1 font-mono text-xs">
      {id}
      <CopyButton text={id} label={t('id')} iconOnly />
    </span>
  );
}
