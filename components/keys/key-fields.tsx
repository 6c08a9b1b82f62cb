import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Field, Input, Select } from '@/components/ui/field';
import type { Environment } from '@/lib/values/vocabulary';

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
