import { useLocale, useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { AuditDetails as Details } from '@/lib/audit';
import { planName, type Product } from '@/lib/catalog';
import { activityPath, deliveryPath } from '@/lib/values/paths';

/** The detail that holds what another was before the change. */
const formerOf: Record<string, string | undefined> = {
  name: 'oldName',
  plan: 'oldPlan',
  role: 'oldRole',
};

interface AuditDetailsProps {
  details: Details;
  /** Undefined if the entry is about none, or about one that was removed. */
  product: Product | undefined;
}

/** Details are stored in the API's words, which stand wherever the viewer's language has none. */
export function AuditDetails({ details, product }: AuditDetailsProps): ReactNode {
  const t = useTranslations('audit');
  const tOutcome = useTranslations('outcomes.label');
  const locale = useLocale();
  const hidden = ['endpointId', ...Object.values(formerOf)];
  const shown = Object.entries(details).filter(([name]) => !hidden.includes(name));

  function translate(path: string, otherwise: string): string {
    const key = path as Parameters<typeof t>[0];
    return t.has(key) ? t(key) : otherwise;
  }

  function textOf(name: string, value: Details[string]): string {
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    if (Array.isArray(value)) return value.map((each) => textOf(name, each)).join(', ') || '–';

    const text = String(value ?? '–');
    const outcome = text as Parameters<typeof tOutcome>[0];
    if (name === 'outcome' && tOutcome.has(outcome)) return tOutcome(outcome);
    if (name === 'product') return product?.name ?? text;
    if (name === 'plan' && product !== undefined) return planName(product, locale, text);
    return translate(`values.${name}.${text}`, text);
  }

  function valueOf(name: string, value: Details[string]): ReactNode {
    const text = textOf(name, value);
    const former = details[formerOf[name] ?? ''];
    if (former !== undefined) return t('fromTo', { old: textOf(name, former), new: text });
    if (name === 'from' || name === 'to') return <Time value={new Date(text)} />;
    if (name !== 'origin' && name !== 'deliveryId') return text;

    const href = name === 'origin' ? activityPath(String(details.endpointId)) : deliveryPath(text);
    return (
      <Link href={href} prefetch={false} className="link">
        {text}
      </Link>
    );
  }

  return (
    <dl className="mt-0.5 flex flex-wrap gap-x-3 text-[0.8125rem] empty:hidden">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt className="inline text-muted">{translate(`details.${name}`, name)}</dt>{' '}
          <dd className="inline">{valueOf(name, value)}</dd>
        </div>
      ))}
    </dl>
  );
}
