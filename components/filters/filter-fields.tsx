// The part of the endpoint form that narrows what an endpoint gets: its filter and its channels.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useEffect, useState, type ReactNode } from 'react';
import type { GET } from '@/app/api/reads/filter-fields/route';
import { useRead } from '@/components/data/use-read';
import { Button } from '@/components/ui/button';
import { Field, FieldGroup, Input, plainText, TextArea } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { previewAction } from './actions';
import {
  channelsOf,
  filterText,
  findRowFault,
  toRowsDraft,
  toTextDraft,
  type FilterDraft,
} from './filter-draft';
import { FilterRows } from './filter-rows';

const TYPING_PAUSE_MS = 400;
/** The names of more would make too long a URL. */
const TYPES_ASKED_ABOUT = 30;

interface FilterFieldsProps {
  organization: OrganizationRef;
  environment: Environment;
  /** The endpoint's choices. Empty for all. */
  types: string[];
  filter: FilterDraft;
  channels: string;
  onChange: (changes: { filter: FilterDraft } | { channels: string }) => void;
}

/** How many of the last events would pass, asked for whenever the typing pauses. */
function Preview(props: FilterFieldsProps): ReactNode {
  const t = useTranslations('filters');
  const { organization, environment, types } = props;
  const hasError = [useFieldError('filter'), useFieldError('channels')].some(Boolean);
  const [filter, channels] = [filterText(props.filter), channelsOf(props.channels)];
  const isReady = (filter !== null || channels.length > 0) && findRowFault(props.filter) === null;
  const typed = isReady
    ? JSON.stringify({ filter, channels, environment, event_types: types })
    : '';

  const [asked, setAsked] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const { data: answer, isPlaceholderData } = useQuery({
    queryKey: ['filter preview', organization, asked],
    queryFn: () => previewAction(organization, JSON.parse(asked)),
    enabled: asked !== '',
    placeholderData: keepPreviousData,
  });

  function describe(): string | null {
    if (!isReady || answer === undefined) return null;
    if (!answer.ok) return hasError ? null : answer.error.message;
    const { tried, passed } = answer.data;
    return t(tried > 0 ? 'preview' : 'nothingToTry', { tried, passed });
  }

  const doubts = isReady && answer?.ok ? answer.data.doubts : [];
  return (
    <div
      role="status"
      aria-busy={typed !== asked || isPlaceholderData}
      className="empty:hidden aria-busy:text-muted"
    >
      {describe() && (
        <div className="rounded-lg bg-subtle px-3 py-2 wrap-anywhere">
          <p>{describe()}</p>
          {doubts.map(({ path, reason }) => (
            <p key={path} className="mt-1 font-medium">
              {t(`doubts.${reason}`, { path })}
            </p>
          ))}
        </div>
      )}
    </div>
  );
}

function FilterEditor({ organization, types, filter, onChange }: FilterFieldsProps): ReactNode {
  const t = useTranslations('filters.form');
  const isInvalid = useFieldError('filter') !== null;
  const { data: fields = [] } = useRead<typeof GET>('/api/reads/filter-fields', {
    query: { product: organization.productId, types: types.slice(0, TYPES_ASKED_ABOUT).join() },
    enabled: 'rows' in filter && filter.rows.length > 0,
  });

  if ('rows' in filter) {
    return (
      <FilterRows draft={filter} fields={fields} onChange={(rows) => onChange({ filter: rows })}>
        <Button
          size="sm"
          variant="ghost"
          onClick={() => onChange({ filter: toTextDraft(filterText(filter)) })}
        >
          {t('asJson')}
        </Button>
      </FilterRows>
    );
  }

  const rows = toRowsDraft(filter.text);
  return (
    <>
      <TextArea
        {...plainText}
        rows={6}
        aria-label={t('json')}
        aria-invalid={isInvalid}
        placeholder='{"shop.id": "s_1", "total": {"$gte": 100}}'
        value={filter.text}
        onChange={({ target }) => onChange({ filter: { text: target.value } })}
      />
      {rows !== null && (
        <Button
          size="sm"
          variant="ghost"
          className="self-start"
          onClick={() => onChange({ filter: rows })}
        >
          {t('asRows')}
        </Button>
      )}
    </>
  );
}

export function FilterFields(props: FilterFieldsProps): ReactNode {
  const t = useTranslations('filters.form');
  return (
    <>
      <FieldGroup name="filter" label={t('filter')} hint={t('filterHint')}>
        <FilterEditor {...props} />
      </FieldGroup>
      <Field name="channels" label={t('channels')} hint={t('channelsHint')}>
        <Input
          {...plainText}
          value={props.channels}
          onChange={({ target }) => props.onChange({ channels: target.value })}
        />
      </Field>
      <Preview {...props} />
    </>
  );
}
