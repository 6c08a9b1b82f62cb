import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { GET } from '@/app/api/reads/organization-choices/route';
import { useRead } from '@/components/data/use-read';
import { Field, Input, Select } from '@/components/ui/field';
import { organizationKey } from '@/components/frame/nav-model';
import type { OrganizationChoices } from '@/lib/history';
import type { Choices, ListQuery } from './load-list';

interface OptionsProps {
  choices: Choices;
  offered: OrganizationChoices;
  query: ListQuery;
}

/** One menu sets both `product` and `organization`. Neither id can hold a slash. */
function valueOf({ product = '', organization = '' }: ListQuery): string {
  return organizationKey({ productId: product, externalId: organization });
}

function Options({ choices, offered: { items, total }, query }: OptionsProps): ReactNode {
  const t = useTranslations('history.list');
  const isListed = items.some((each) => organizationKey(each) === valueOf(query));
  return (
    <>
      <option value="/">{t('all')}</option>
      {query.organization && !isListed && (
        <option value={valueOf(query)}>{choices.organization?.name ?? query.organization}</option>
      )}
      {total > items.length && (
        <option disabled>{t('partial', { shown: items.length, total })}</option>
      )}
      {choices.products.map(({ id: product, name }) => (
        <optgroup key={product} label={name}>
          <option value={valueOf({ product })}>{t('allOf', { product: name })}</option>
          {items
            .filter(({ productId }) => productId === product)
            .map((each) => (
              <option key={each.externalId} value={organizationKey(each)}>
                {each.name}
              </option>
            ))}
        </optgroup>
      ))}
    </>
  );
}

interface OrganizationFilterProps {
  choices: Choices;
  query: ListQuery;
  onChange: (changes: ListQuery) => void;
}

/** A menu of organizations. Where they do not all fit, a box beside it narrows it down. */
export function OrganizationFilter({
  choices,
  query,
  onChange,
}: OrganizationFilterProps): ReactNode {
  const t = useTranslations('history');
  const all = choices.organizations;
  const [q, setQ] = useState('');
  const { data: offered = all } = useRead<typeof GET>('/api/reads/organization-choices', {
    query: { q },
    enabled: q !== '',
  });

  return (
    <>
      {all.total > all.items.length && (
        <Field name="q" label={t('list.narrow')} className="grow basis-36">
          <Input type="search" value={q} onChange={({ target }) => setQ(target.value)} />
        </Field>
      )}
      <Field name="organization" label={t('fields.organization')} className="grow basis-44">
        <Select
          value={valueOf(query)}
          onChange={({ target }) => {
            const [product = '', organization = ''] = target.value.split('/');
            onChange({ product, organization, endpoint: '', delivery: '' });
          }}
        >
          <Options choices={choices} offered={offered} query={query} />
        </Select>
      </Field>
    </>
  );
}
