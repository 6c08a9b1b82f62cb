import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code-block';
import { FieldGroup } from '@/components/ui/field';
import type { DraftProps } from './draft';
import { NamedRows } from './named-rows';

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
        <NamedRows
          field="headers"
          rows={draft.headers ?? []}
          onChange={(headers) => change({ headers })}
        />
      )}
    </FieldGroup>
  );
}
