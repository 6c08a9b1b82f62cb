import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { AuditDetails as Details } from '@/lib/audit/audit';
import { activityPath, deliveryPath } from '@/lib/values/paths';
import type { Messages } from '@/messages';

type DetailName = keyof Messages['audit']['details'];

/** Values stand as they were stored, in the API's words. */
export function AuditDetails({ details }: { details: Details }): ReactNode {
  const t = useTranslations('audit');
  const { endpointId, ...shown } = details;

  function labelOf(name: string): string {
    const key = `details.${name as DetailName}` as const;
    return t.has(key) ? t(key) : name;
  }

  function textOf(value: Details[string]): string {
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    return (Array.isArray(value) ? value.join(', ') : String(value ?? '')) || '–';
  }

  function valueOf(name: string, text: string): ReactNode {
    if (name === 'from' || name === 'to') return <Time value={new Date(text)} />;
    if (name !== 'origin' && name !== 'deliveryId') return text;

    const href = name === 'origin' ? activityPath(String(endpointId)) : deliveryPath(text);
    return (
      <Link href={href} prefetch={false} className="link">
        {text}
      </Link>
    );
  }

  return (
    <dl className="mt-0.5 flex flex-wrap gap-x-3 text-[0.8125rem] empty:hidden">
      {Object.entries(shown).map(([name, value]) => (
        <div key={name}>
          <dt className="inline text-muted">{labelOf(name)}</dt>{' '}
          <dd className="inline">{valueOf(name, textOf(value))}</dd>
        </div>
      ))}
    </dl>
  );
}
