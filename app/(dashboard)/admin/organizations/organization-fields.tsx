import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Field, Input, Select } from '@/components/ui/field';
import type { OrganizationView } from '@/lib/organizations/organization-view';
import type { ProductChoice } from '../product-choices';

export function organizationInput(values: FormData): unknown {
  const owners = String(values.get('owners'))
    .split(/[\s,;]+/)
    .filter(Boolean);
  return { name: values.get('name'), plan: values.get('plan'), owners };
}

interface OrganizationFieldsProps {
  product: ProductChoice | undefined;
  organization?: OrganizationView;
}

export function OrganizationFields({ product, organization }: OrganizationFieldsProps): ReactNode {
  const t = useTranslations('admin.organizations');
  return (
    <>
      <Field name="name" label={t('name')}>
        <Input defaultValue={organization?.name} autoComplete="off" />
      </Field>
      <Field name="plan" label={t('plan')}>
        <Select key={product?.id} defaultValue={organization?.plan}>
          {product?.plans.map(({ id, name, limit }) => (
            <option key={id} value={id}>
              {limit === null ? t('unlimitedPlan', { name }) : t('limitedPlan', { name, limit })}
            </option>
          ))}
        </Select>
      </Field>
      <Field name="owners" label={t('addOwners')} hint={t('ownersHint')}>
        <Input inputMode="email" placeholder="owner@example.com" autoComplete="off" />
      </Field>
    </>
  );
}
