import { ChevronRight } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Field, Input } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import { destinationOf } from '@/lib/destinations/destination';
import type { DraftProps } from './draft';
import { HeadersField } from './headers-field';

export function AdvancedFields(props: DraftProps & { savedHeaderNames: string[] }): ReactNode {
  const t = useTranslations('setup');
  const { draft, change, savedHeaderNames } = props;
  const [isOpen, setOpen] = useState(savedHeaderNames.length > 0 || draft.rateLimit !== '');
  const errors = [useFieldError('headers'), useFieldError('rate_limit_per_minute')];

  const { format } = draft;
  const rate = destinationOf(format).ratePerMinute;
  const rateHint =
    rate === null
      ? t('form.rateHint')
      : t('form.rateHintChat', { service: t(`format.${format}`), rate });

  return (
    <details
      open={isOpen || errors.some((error) => error !== null)}
      className="group border-t pt-4"
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary className="flex w-fit list-none flex-wrap items-center gap-x-1.5 rounded-xs font-medium">
        <ChevronRight className="text-muted transition-transform group-open:rotate-90" />
        {t('form.advanced')}
        <span className="font-normal text-muted">{t('form.advancedText')}</span>
      </summary>
      <div className="mt-4 flex flex-col gap-5">
        <HeadersField {...props} />
        <Field name="rate_limit_per_minute" label={t('form.rate')} hint={rateHint}>
          <Input
            inputMode="numeric"
            autoComplete="off"
            className="sm:max-w-56"
            value={draft.rateLimit}
            onChange={({ target }) => change({ rateLimit: target.value })}
          />
        </Field>
      </div>
    </details>
  );
}
