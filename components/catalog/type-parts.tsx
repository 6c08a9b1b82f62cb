// What the manual and the picker both show.
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Input } from '@/components/ui/field';

interface TypeSearchProps {
  query: string;
  found: number;
  onChange: (query: string) => void;
}

export function TypeSearch({ query, found, onChange }: TypeSearchProps): ReactNode {
  const t = useTranslations('catalog');
  return (
    <div className="flex items-center gap-3">
      <Input
        type="search"
        aria-label={t('search')}
        placeholder={t('search')}
        value={query}
        onChange={({ target }) => onChange(target.value)}
        // In a form, Enter would save it.
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
      <p aria-live="polite" className="shrink-0 text-[0.8125rem] text-muted">
        {t('found', { count: found })}
      </p>
    </div>
  );
}

export function TypeName({ name, deprecated }: { name: string; deprecated: boolean }): ReactNode {
  const t = useTranslations('catalog');
  return (
    <>
      <span className="font-mono text-[0.8125rem] font-medium">{name}</span>{' '}
      {deprecated && <Badge tone="warning">{t('deprecated')}</Badge>}
    </>
  );
}
