import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Field, Input, Select } from '@/components/ui/field';
import type { Environment } from '@/lib/values/vocabulary';

/** The input of a key, from a form with these fields. Without a name it gets one made up. */
export function keyInput(values: FormData): unknown {
  return { ...Object.fromEntries(values), name: String(values.get('name')).trim() || undefined };
}

export function KeyNameField(): ReactNode {
  const t = useTranslations('keys');
  return (
    <Field name="name" label={t('optionalName')} hint={t('nameHint')}>
      <Input autoComplete="off" />
    </Field>
  );
}

export function EnvironmentField({
  environments,
}: {
  environments: readonly Environment[];
}): ReactNode {
  const t = useTranslations();
  if (environments.length === 1)
    return <input type="hidden" name="environment" value={environments[0]} />;
  return (
    <Field name="environment" label={t('keys.environment')}>
      <Select>
        {environments.map((environment) => (
          <option key={environment} value={environment}>
            {t(`common.environment.${environment}`)}
          </option>
        ))}
      </Select>
    </Field>
  );
}
