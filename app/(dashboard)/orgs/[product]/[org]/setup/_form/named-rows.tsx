import { Plus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRef, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input, plainText } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import type { NamedRow } from './draft';

const placeholders = {
  headers: { name: 'Authorization', value: 'Bearer …' },
  metadata: { name: 'team', value: 'billing' },
};

interface RowsProps {
  field: keyof typeof placeholders;
  rows: NamedRow[];
  onChange: (rows: NamedRow[]) => void;
}

export function NamedRows({ field, rows, onChange }: RowsProps): ReactNode {
  const t = useTranslations(`setup.form.rows.${field}`);
  const isInvalid = useFieldError(field) !== null;
  const addButton = useRef<HTMLButtonElement>(null);

  function edit(row: NamedRow, changes: Partial<NamedRow>): void {
    onChange(rows.map((each) => (each === row ? { ...row, ...changes } : each)));
  }

  function add(): void {
    onChange([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, name: '', value: '' }]);
  }

  function remove(row: NamedRow): void {
    onChange(rows.filter((each) => each !== row));
    addButton.current?.focus();
  }

  return (
    <>
      {rows.map((row, index) => (
        <div
          key={row.key}
          className="grid grid-cols-[1fr_1fr_auto] items-center gap-2 sm:grid-cols-[2fr_3fr_auto]"
        >
          <Input
            {...plainText}
            autoFocus={row.name === ''}
            aria-label={t('name', { number: index + 1 })}
            aria-invalid={isInvalid}
            placeholder={placeholders[field].name}
            value={row.name}
            onChange={({ target }) => edit(row, { name: target.value })}
          />
          <Input
            {...plainText}
            autoFocus={field === 'headers' && row.name !== '' && index === 0}
            aria-label={t('value', { number: index + 1 })}
            aria-invalid={isInvalid}
            placeholder={placeholders[field].value}
            value={row.value}
            onChange={({ target }) => edit(row, { value: target.value })}
          />
          <Button
            variant="ghost"
            size="icon"
            aria-label={t('remove', { number: index + 1 })}
            onClick={() => remove(row)}
          >
            <X />
          </Button>
        </div>
      ))}
      <Button ref={addButton} size="sm" className="self-start" onClick={add}>
        <Plus />
        {t('add')}
      </Button>
    </>
  );
}
