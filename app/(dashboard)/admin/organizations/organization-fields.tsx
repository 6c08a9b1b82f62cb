import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Field, Input, Select } from '@/components/ui/field';
import type { Fields } from '@/lib/values/edit';
import type { ProductChoice } from '../product-choices';

export type OrganizationDraft = { name: string; plan: string; owners: string };

export function organizationInput({ name, plan, owners }: OrganizationDraft): Fields {
  return { name, plan, owners: owners.split(/[\s,;]+/).filter(Boolean) };
}

interface OrganizationFieldsProps {
  product: ProductChoice | undefined;
  draft: OrganizationDraft;
  change: (changes: Partial<OrganizationDraft>) => void;
}

export function OrganizationFields({ product, draft, change }: OrganizationFieldsProps): ReactNode {
  const t = useTranslations('admin.organizations');
  return (
    <>
      <Field name="name" label={t('name')}>
        <Input
          value={draft.name}
          onChange={({ target }) => change({ name: target.value })}
          autoComplete="off"
        />
      </Field>
      <Field name="plan" label={t('plan')}>
        <Select value={draft.plan} onChange={({ target }) => change({ plan: target.value })}>
          {product?.plans.map(({ id, name, limit }) => (
            <option key={id} value={id}>
              {limit === null ? t('unlimitedPlan', { name }) : t('limitedPlan', { name, limit })}
            </option>
          ))}
        </Select>
      </Field>
      <Field name="owners" label={t('addOwners')} hint={t('ownersHint')}>
        <Input
          value={draft.owners}
          onChange={({ target }) => change({ owners: target.value })}
          inputMode="email"
          placeholder="owner@example.com"
          autoComplete="off"
        />
      </Field>
    </>
  );
}
