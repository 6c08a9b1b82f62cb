// A filter in words, for an endpoint's card and for the page of an event that it held back.
import { useTranslations } from 'next-intl';
import { Fragment, type ReactNode } from 'react';
import { Code } from '@/components/ui/code-block';
import type { FilterReason } from '@/lib/filters';
import { parseFilter, type Comparison, type Condition } from '@/lib/filters/browser';
import { needsValue, rowOperatorOf } from './filter-draft';

function joined(parts: ReactNode[], word: string): ReactNode {
  return parts.map((part, index) => (
    <Fragment key={index}>
      {index > 0 && ` ${word} `}
      {part}
    </Fragment>
  ));
}

function FilterWords({ filter }: { filter: string }): ReactNode {
  const t = useTranslations('filters');

  function compare(comparison: Comparison): ReactNode {
    const operator = rowOperatorOf(comparison);
    const words = t(`operators.${operator}`);
    if (!needsValue({ operator })) return words;
    return (
      <>
        {words} <Code>{comparison.operands.map(({ json }) => json).join(', ')}</Code>
      </>
    );
  }

  function describe(condition: Condition, isAlone: boolean): ReactNode {
    if ('path' in condition) {
      return (
        <>
          <Code>{condition.path}</Code> {joined(condition.comparisons.map(compare), t('and'))}
        </>
      );
    }
    const branches = condition.anyOf.map((branch) =>
      branch.length > 1 ? <>({describeAll(branch)})</> : describeAll(branch),
    );
    return isAlone ? joined(branches, t('or')) : <>({joined(branches, t('or'))})</>;
  }

  function describeAll(conditions: Condition[]): ReactNode {
    const parts = conditions.map((condition) => describe(condition, conditions.length === 1));
    return joined(parts, t('and'));
  }

  return describeAll(parseFilter(filter));
}

interface FilterFactsProps {
  endpoint: { filter: string | null; channels: string[] };
  className: string;
}

export function FilterFacts({ endpoint, className }: FilterFactsProps): ReactNode {
  const t = useTranslations('filters.card');
  const { filter, channels } = endpoint;
  return (
    <>
      {channels.length > 0 && (
        <p className={className}>{t('channels', { channels: channels.join(', ') })}</p>
      )}
      {filter !== null && (
        <p className={`${className} line-clamp-6`}>
          {t.rich('filter', { condition: () => <FilterWords filter={filter} /> })}
        </p>
      )}
    </>
  );
}

interface FilteredSentenceProps {
  reason: FilterReason | null;
  /** The event's. */
  channels: string[];
}

export function FilteredSentence({ reason, channels }: FilteredSentenceProps): ReactNode {
  const t = useTranslations('filters.outcome');
  if (reason === null) return t('unknown');
  if ('channels' in reason) {
    return t.rich(channels.length > 0 ? 'otherChannels' : 'noChannels', {
      wanted: () => <Code>{reason.channels.join(', ')}</Code>,
      had: () => <Code>{channels.join(', ')}</Code>,
    });
  }

  return (
    <>
      {t.rich('condition', { condition: () => <FilterWords filter={reason.condition} /> })}
      {reason.found === null && ` ${t('erased')}`}
      {reason.found?.map(({ path, value }) => (
        <Fragment key={path}>
          {' '}
          {t.rich(value === null ? 'missing' : 'found', {
            path: () => <Code>{path}</Code>,
            value: () => <Code>{value}</Code>,
          })}
        </Fragment>
      ))}
    </>
  );
}
