import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AuditDetails as Details } from '@/lib/domain/audit';
import type { Messages } from '@/messages';

type DetailName = keyof Messages['audit']['details'];

/** Values stand as they were stored, in the API's words. */
export function AuditDetails({ details }: { details: Details }): ReactNode {
  const t = useTranslations('audit');

  function labelOf(name: string): string {
    const key = `details.${name as DetailName}` as const;
    return t.has(key) ? t(key) : name;
  }

  function textOf(value: Details[string]): string {
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    return (Array.isArray(value) ? value.join(', ') : String(value ?? '')) || '–';
  }

  return (
    <dl className="mt-0.5 flex flex-wrap gap-x-3 text-[0.8125rem] empty:hidden">
      {Object.entries(details).map(([name, value]) => (
        <div key={name}>
          <dt className="inline text-muted">{labelOf(name)}</dt>{' '}
          <dd className="inline">{textOf(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
