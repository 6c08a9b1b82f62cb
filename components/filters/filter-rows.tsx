import { Plus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useId, useRef, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input, plainText, Select } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import type { FilterField } from '@/lib/filters';
import { operators } from '@/lib/filters/browser';
import {
  needsValue,
  takesList,
  type FilterRow,
  type RowOperator,
  type RowsDraft,
} from './filter-draft';

const rowOperators: RowOperator[] = [
  'equals',
  ...operators.filter((operator) => operator !== '$exists'),
  'present',
  'missing',
];

interface RowProps {
  row: FilterRow;
  number: number;
  fields: FilterField[];
  /** The id of the list of their paths. */
  pathList: string;
  onChange: (changes: Partial<FilterRow>) => void;
  onRemove: () => void;
}

function Row({ row, number, fields, pathList, onChange, onRemove }: RowProps): ReactNode {
  const t = useTranslations('filters');
  const valueList = useId();
  const isInvalid = useFieldError('filter') !== null;
  const fieldAt = (path: string): FilterField | undefined =>
    fields.find((field) => field.path === path.trim());
  // The fields may have come, or the types have changed, since the path was typed.
  const change = (changes: Partial<FilterRow>): void =>
    onChange({ ...changes, kind: fieldAt(changes.path ?? row.path)?.kind ?? null });

  return (
    <div className="grid grid-cols-[1fr_1fr_auto] items-center gap-2 sm:grid-cols-[4fr_4fr_4fr_auto]">
      <Input
        {...plainText}
        autoFocus={row.path === ''}
        list={pathList}
        className="max-sm:col-span-3"
        aria-label={t('form.field', { number })}
        aria-invalid={isInvalid}
        placeholder={t('form.fieldPlaceholder')}
        value={row.path}
        onChange={({ target }) => change({ path: target.value })}
      />
      <Select
        aria-label={t('form.operator', { number })}
        className={needsValue(row) ? undefined : 'col-span-2'}
        value={row.operator}
        onChange={({ target }) => change({ operator: target.value as RowOperator })}
      >
        {rowOperators.map((operator) => (
          <option key={operator} value={operator}>
            {t(`operators.${operator}`)}
          </option>
        ))}
      </Select>
      {needsValue(row) && (
        <Input
          {...plainText}
          list={valueList}
          aria-label={t('form.value', { number })}
          aria-invalid={isInvalid}
          placeholder={t(takesList(row) ? 'form.listPlaceholder' : 'form.valuePlaceholder')}
          value={row.value}
          onChange={({ target }) => change({ value: target.value })}
        />
      )}
      <Button
        variant="ghost"
        size="icon"
        aria-label={t('form.remove', { number })}
        onClick={onRemove}
      >
        <X />
      </Button>
      <datalist id={valueList}>
        {fieldAt(row.path)?.values.map((json) => (
          <option key={json} value={json.replace(/^"([^\\,]+)"$/, '$1')} />
        ))}
      </datalist>
    </div>
  );
}

interface RowsProps {
  draft: RowsDraft;
  fields: FilterField[];
  onChange: (draft: RowsDraft) => void;
  /** Stands beside the button that adds a row. */
  children: ReactNode;
}

export function FilterRows({ draft, fields, onChange, children }: RowsProps): ReactNode {
  const t = useTranslations('filters.form');
  const pathList = useId();
  const addButton = useRef<HTMLButtonElement>(null);
  const { rows, match } = draft;

  function add(): void {
    const key = (rows.at(-1)?.key ?? 0) + 1;
    const row: FilterRow = { key, path: '', operator: 'equals', value: '', kind: null };
    onChange({ match, rows: [...rows, row] });
  }

  function edit(row: FilterRow, changes: Partial<FilterRow>): void {
    onChange({ match, rows: rows.map((each) => (each === row ? { ...row, ...changes } : each)) });
  }

  function remove(row: FilterRow): void {
    onChange({ match, rows: rows.filter((each) => each !== row) });
    addButton.current?.focus();
  }

  return (
    <>
      {rows.length > 1 && (
        <Select
          aria-label={t('match')}
          className="sm:max-w-80"
          value={match}
          onChange={({ target }) => onChange({ rows, match: target.value as RowsDraft['match'] })}
        >
          <option value="all">{t('all')}</option>
          <option value="any">{t('any')}</option>
        </Select>
      )}
      {rows.map((row, index) => (
        <Row
          key={row.key}
          row={row}
          number={index + 1}
          fields={fields}
          pathList={pathList}
          onChange={(changes) => edit(row, changes)}
          onRemove={() => remove(row)}
        />
      ))}
      <datalist id={pathList}>
        {fields.map(({ path }) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      <div className="flex flex-wrap gap-2">
        <Button ref={addButton} size="sm" onClick={add}>
          <Plus />
          {t('add')}
        </Button>
        {children}
      </div>
    </>
  );
}
