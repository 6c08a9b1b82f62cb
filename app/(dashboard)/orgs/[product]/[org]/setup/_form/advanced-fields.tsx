import { ChevronRight } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { filterText } from '@/components/filters/filter-draft';
import { FilterFields } from '@/components/filters/filter-fields';
import { OrderField } from '@/components/ordering/order-field';
import { Field, FieldGroup, Input, plainText } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import { destinationOf } from '@/lib/destinations/browser';
import type { Environment } from '@/lib/values/vocabulary';
import { useSetup } from '../setup-context';
import { modeOf, type DraftProps } from './draft';
import { HeadersField } from './headers-field';
import { NamedRows } from './named-rows';
import { SecurityFields } from '@/components/receiver-security/security-fields';
import type { EditableSettings } from '@/lib/endpoints';

/** What tells an endpoint apart, and changes nothing about its deliveries. */
function NoteFields({ draft, change }: DraftProps): ReactNode {
  const t = useTranslations('setup.form');
  return (
    <>
      <div className="grid gap-x-3 gap-y-5 sm:grid-cols-[3fr_2fr]">
        <Field name="description" label={t('description')} hint={t('descriptionHint')}>
          <Input
            autoComplete="off"
            value={draft.description}
            onChange={({ target }) => change({ description: target.value })}
          />
        </Field>
        <Field name="external_id" label={t('externalId')} hint={t('externalIdHint')}>
          <Input
            {...plainText}
            value={draft.externalId}
            onChange={({ target }) => change({ externalId: target.value })}
          />
        </Field>
      </div>
      <FieldGroup name="metadata" label={t('metadata')} hint={t('metadataHint')}>
        <NamedRows
          field="metadata"
          rows={draft.metadata}
          onChange={(metadata) => change({ metadata })}
        />
      </FieldGroup>
    </>
  );
}

export function AdvancedFields(
  props: DraftProps & {
    saved: EditableSettings | null;
    savedHeaderNames: string[];
    isPolled: boolean;
    environment: Environment;
  },
): ReactNode {
  const t = useTranslations('setup');
  const { draft, change, saved, savedHeaderNames } = props;
  const { organization, product } = useSetup();
  const [isOpen, setOpen] = useState(
    draft.ordered ||
      Boolean(saved?.client_certificate ?? saved?.oauth2) ||
      [
        savedHeaderNames,
        draft.channels,
        filterText(draft.filter) ?? '',
        draft.rateLimit,
        draft.description,
        draft.externalId,
        draft.metadata,
      ].some(({ length }) => length > 0),
  );
  const errors = [
    useFieldError('filter'),
    useFieldError('channels'),
    useFieldError('headers'),
    useFieldError('client_certificate'),
    useFieldError('oauth2'),
    useFieldError('rate_limit_per_minute'),
    useFieldError('description'),
    useFieldError('external_id'),
    useFieldError('metadata'),
  ];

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
        <span className="font-normal text-muted">
          {t(props.isPolled ? 'form.advancedTextPolled' : 'form.advancedText')}
        </span>
      </summary>
      <div className="mt-4 flex flex-col gap-5">
        <FilterFields
          organization={organization}
          environment={props.environment}
          types={draft.allTypes ? [] : draft.types}
          filter={draft.filter}
          channels={draft.channels}
          onChange={change}
        />
        {!props.isPolled && (
          <>
            <HeadersField {...props} />
            <SecurityFields draft={draft} saved={saved} change={change} />
            <Field name="rate_limit_per_minute" label={t('form.rate')} hint={rateHint}>
              <Input
                inputMode="numeric"
                autoComplete="off"
                className="sm:max-w-56"
                value={draft.rateLimit}
                onChange={({ target }) => change({ rateLimit: target.value })}
              />
            </Field>
          </>
        )}
        <OrderField
          mode={modeOf(product, draft)}
          ordered={draft.ordered}
          onChange={(ordered) => change({ ordered })}
        />
        <NoteFields {...props} />
      </div>
    </details>
  );
}
