import { FileQuestion, Lock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';

const icons = { notFound: FileQuestion, forbidden: Lock };

export function Problem({ kind }: { kind: keyof typeof icons }): ReactNode {
  const t = useTranslations('frame');
  return (
    <EmptyState
      level={1}
      icon={icons[kind]}
      title={t(`${kind}.title`)}
      actions={<ButtonLink href="/">{t('home')}</ButtonLink>}
    >
      {t(`${kind}.text`)}
    </EmptyState>
  );
}
