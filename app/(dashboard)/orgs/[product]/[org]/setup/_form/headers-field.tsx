import { Plus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRef, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code-block';
import { FieldGroup, Input } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import type { DraftProps, HeaderRow } from './draft';

const plainText = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false };

interface RowsProps {
  rows: HeaderRow[];
  onChange: (rows: HeaderRow[]) => void;
}

function HeaderRows({ rows, onChange }: RowsProps): ReactNode {
  const t = useTranslations('setup.form');
  const isInvalid = useFieldError('headers') !== null;
  const addButton = useRef<HTMLButtonElement>(null);

  function edit(row: HeaderRow, changes: Partial<HeaderRow>): void {
    onChange(rows.map((each) => (each === row ? { ...row, ...changes } : each)));
  }

  function add(): void {
    onChange([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, name: '', value: '' }]);
  }

  function remove(row: HeaderRow): void {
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
            aria-label={t('headerName', { number: index + 1 })}
            aria-invalid={isInvalid}
            placeholder="Authorization"
            value={row.name}
            onChange={({ target }) => edit(row, { name: target.value })}
          />
          <Input
            {...plainText}
            autoFocus={row.name !== '' && index === 0}
            aria-label={t('headerValue', { number: index + 1 })}
            aria-invalid={isInvalid}
            placeholder="Bearer …"
            value={row.value}
            onChange={({ target }) => edit(row, { value: target.value })}
          />
          <Button
            variant="ghost"
            size="icon"
            aria-label={t('removeHeader', { number: index + 1 })}
            onClick={() => remove(row)}
          >
            <X />
          </Button>
        </div>
      ))}
      <Button ref={addButton} size="sm" className="self-start" onClick={add}>
        <Plus />
        {t('addHeader')}
      </Button>
    </>
  );
}

export function HeadersField(props: DraftProps & { savedHeaderNames: string[] }): ReactNode {
  const t = useTranslations('setup.form');
  const { draft, change, savedHeaderNames } = props;
  const isReplacing = draft.headers !== null && savedHeaderNames.length > 0;

  function startReplacing(): void {
    change({ headers: savedHeaderNames.map((name, key) => ({ key, name, value: '' })) });
  }

  return (
    <FieldGroup
      name="headers"
      label={t('headers')}
      hint={t(isReplacing ? 'headersReplaced' : 'headersHint')}
    >
      {draft.headers === null && savedHeaderNames.length > 0 ? (
        <div className="flex flex-wrap items-center gap-2">
          {savedHeaderNames.map((name) => (
            <Code key={name}>{name}: ••••••</Code>
          ))}
          <Button size="sm" onClick={startReplacing}>
            {t('replaceHeaders')}
          </Button>
        </div>
      ) : (
        <HeaderRows rows={draft.headers ?? []} onChange={(headers) => change({ headers })} />
      )}
    </FieldGroup>
  );
}
