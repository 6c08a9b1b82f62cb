'use client';

import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import { usePathname, useRouter } from 'next/navigation';
import { startTransition, useOptimistic, useState, type ReactNode } from 'react';
import { Field, Select } from '@/components/ui/field';
import { outcomes } from '@/lib/delivery/browser';
import { deliveryStatuses } from '@/lib/values/vocabulary';
import { withQuery } from '@/lib/values/with-query';
import type { Choices, ListQuery } from './load-list';
import { shortId } from '@/lib/history/browser';
import { hostOf } from './names';
import { OrganizationFilter } from './organization-filter';
import { TimeFilter } from './time-filter';
import { TimePresets } from './time-presets';

type Option = { value: string; label: string };

interface FiltersProps {
  list: 'deliveries' | 'events';
  query: ListQuery;
  choices: Choices;
}

export function Filters({ list, choices, ...props }: FiltersProps): ReactNode {
  const t = useTranslations();
  const router = useRouter();
  const pathname = usePathname();
  const [query, showQuery] = useOptimistic(props.query);
  const [isCustom, setCustom] = useState(false);
  const showsTimes = isCustom || Boolean(query.from || query.to);

  function change(changes: ListQuery): void {
    const next = { ...query, ...changes, cursor: '' };
    startTransition(() => {
      showQuery(next);
      router.push(withQuery(pathname, next), { scroll: false });
    });
  }

  function choose(name: 'endpoint' | 'status' | 'outcome' | 'type', options: Option[]): ReactNode {
    const value = query[name] ?? '';
    const isListed = value === '' || options.some((option) => option.value === value);
    return (
      <Field name={name} label={t(`history.fields.${name}`)} className="grow basis-32">
        <Select value={value} onChange={(event) => change({ [name]: event.target.value })}>
          <option value="">{t('history.list.all')}</option>
          {!isListed && <option>{value}</option>}
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </Select>
      </Field>
    );
  }

  const endpoints = choices.endpoints.map(({ id, origin }) => ({
    value: id,
    label: `${hostOf(origin)} ${shortId(id)}`,
  }));
  const statuses = deliveryStatuses.map((value) => ({ value, label: t(`common.status.${value}`) }));
  const outcomeOptions = outcomes.map((value) => ({ value, label: t(`outcomes.label.${value}`) }));

  return (
    <div
      role="group"
      aria-label={t('history.list.filters')}
      className="flex flex-wrap items-end gap-3"
    >
      {choices.organizations.total > 1 && (
        <OrganizationFilter choices={choices} query={query} onChange={change} />
      )}
      {endpoints.length > 0 && choose('endpoint', endpoints)}
      {list === 'deliveries' && choose('status', statuses)}
      {list === 'events' && choose('outcome', outcomeOptions)}
      {choose(
        'type',
        choices.types.map((type) => ({ value: type, label: type })),
      )}
      <div className="flex grow basis-[42rem] flex-wrap items-end gap-3">
        <TimePresets onChange={change} onCustom={() => setCustom(true)} />
        {(['from', 'to'] as const).map((name) => (
          <Field
            key={name}
            name={name}
            label={t(`history.fields.${name}`)}
            className={clsx('grow basis-64', !showsTimes && 'max-sm:hidden')}
          >
            <TimeFilter value={query[name] ?? ''} onChange={(value) => change({ [name]: value })} />
          </Field>
        ))}
      </div>
    </div>
  );
}
