// What an endpoint gets. A choice shows only where the product offers one.
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { TypePicker } from '@/components/catalog/type-picker';
import { Checkbox, RadioCard } from '@/components/ui/choice';
import { Field, FieldGroup, Select } from '@/components/ui/field';
import { useFieldError } from '@/components/ui/form';
import { useSetup } from '../setup-context';
import { modeOf, type DraftProps } from './draft';

const cardRow = 'grid gap-2 sm:auto-cols-fr sm:grid-flow-col';

export function EnvironmentField({ draft, change }: DraftProps): ReactNode {
  const t = useTranslations();
  const { product } = useSetup();
  if (product.environments.length < 2) return null;

  return (
    <FieldGroup
      name="environment"
      label={t('setup.form.environment')}
      hint={t('setup.form.environmentHint')}
    >
      <div className={cardRow}>
        {product.environments.map((environment) => (
          <RadioCard
            key={environment}
            name="environment"
            label={t(`common.environment.${environment}`)}
            description={t(`setup.form.environments.${environment}`, { ...product.noun })}
            checked={draft.environment === environment}
            onChange={() => change({ environment })}
          />
        ))}
      </div>
    </FieldGroup>
  );
}

export function ModeFields({ draft, change }: DraftProps): ReactNode {
  const t = useTranslations('setup');
  const { product } = useSetup();
  const current = modeOf(product, draft);

  return (
    <>
      {product.modes.length > 1 && (
        <FieldGroup name="mode" label={t('form.mode')}>
          <div className={cardRow}>
            {product.modes.map((mode) => (
              <RadioCard
                key={mode}
                name="mode"
                label={t(`form.modes.${mode}.label`)}
                description={t(`form.modes.${mode}.text`, {
                  ...product.noun,
                  size: product.batchSize,
                })}
                checked={current === mode}
                onChange={() => change({ chosenMode: mode })}
              />
            ))}
          </div>
        </FieldGroup>
      )}
      {current === 'summary' && (
        <Field name="summary_minutes" label={t('form.interval')}>
          <Select
            className="sm:max-w-56"
            value={draft.summaryMinutes ?? undefined}
            onChange={({ target }) => change({ summaryMinutes: Number(target.value) })}
          >
            {product.summaryMinutes.map((minutes) => (
              <option key={minutes} value={minutes}>
                {t('form.every', { minutes })}
              </option>
            ))}
          </Select>
        </Field>
      )}
    </>
  );
}

export function TypesField({ draft, change }: DraftProps): ReactNode {
  const t = useTranslations('setup.form');
  const { product } = useSetup();
  const isInvalid = useFieldError('event_types') !== null;
  if (product.types.length === 0 && draft.allTypes) return null;

  return (
    <FieldGroup name="event_types" label={t('types')}>
      <Checkbox
        label={t('allTypes')}
        description={t('allTypesText', { product: product.name })}
        checked={draft.allTypes}
        onChange={({ target }) => change({ allTypes: target.checked })}
      />
      {!draft.allTypes && (
        <TypePicker
          types={product.types}
          chosen={draft.types}
          isInvalid={isInvalid}
          onChange={(types) => change({ types })}
        />
      )}
    </FieldGroup>
  );
}
