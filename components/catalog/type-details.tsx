import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { TypeManual } from '@/app/_server/type-manual';
import type { GET } from '@/app/api/reads/event-type/route';
import { useRead } from '@/components/data/use-read';
import { CodeBlock } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import type { TypeField } from '@/lib/catalog';
import { TypeName } from './type-parts';
import { JsonLines } from '@/components/ui/json-lines';

/** A type's `data`, or a field within it. */
interface Place {
  product: string;
  type: string;
  path: string[];
}

function FieldRow({ place, field }: { place: Place; field: TypeField }): ReactNode {
  const t = useTranslations('catalog');
  const [isOpen, setOpen] = useState(false);
  const { name, kind, description, isRequired, deprecated, values, fields } = field;
  const inner = { ...place, path: [...place.path, name] };

  return (
    <li className="space-y-0.5 py-2 text-[0.8125rem] wrap-anywhere last:pb-0">
      <p>
        <TypeName name={name} deprecated={deprecated} />{' '}
        <span className="text-xs text-muted">
          {[kind, isRequired && t('required')].filter(Boolean).join(' · ')}
        </span>
      </p>
      {description !== null && <p className="whitespace-pre-line text-muted">{description}</p>}
      {values.length > 0 && (
        <p className="text-xs text-muted">{t('values', { values: values.join(', ') })}</p>
      )}
      {fields === null && (
        <button
          type="button"
          className="link"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {t('fieldsOf', { name })}
        </button>
      )}
      <div className="border-l pl-3 empty:hidden">
        {fields === null ? (
          isOpen && <ReadDetails place={inner} />
        ) : (
          <Fields place={inner} fields={fields} />
        )}
      </div>
    </li>
  );
}

function Fields({ place, fields }: { place: Place; fields: TypeField[] }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <ul className="divide-y">
      {fields.map((field) => (
        <FieldRow key={field.name} place={place} field={field} />
      ))}
    </ul>
  );
}

export function TypeDetails({ place, manual }: { place: Place; manual: TypeManual }): ReactNode {
  const t = useTranslations('catalog');
  const { fields, exampleBody } = manual;
  if (fields.length === 0 && exampleBody === null) {
    return <p className="text-muted">{t('undescribed')}</p>;
  }

  return (
    <div className="flex flex-col gap-4">
      <Fields place={place} fields={fields} />
      {exampleBody !== null && (
        <CodeBlock label={t('example', { type: place.type })} code={exampleBody}>
          <JsonLines json={exampleBody} />
        </CodeBlock>
      )}
    </div>
  );
}

/** Asks for what the page did not bring along. */
export function ReadDetails({ place }: { place: Place }): ReactNode {
  const t = useTranslations('catalog');
  const query = { ...place, path: JSON.stringify(place.path) };
  const { data, isError } = useRead<typeof GET>('/api/reads/event-type', { query });

  if (data !== undefined) return <TypeDetails place={place} manual={data} />;
  if (isError) return <Notice tone="warning">{t('failed')}</Notice>;
  return <p className="py-2 text-muted">{t('loading')}</p>;
}
