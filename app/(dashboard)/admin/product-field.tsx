import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Field, Select } from '@/components/ui/field';
import type { ProductChoice } from './product-choices';

interface ProductFieldProps {
  products: ProductChoice[];
  value: ProductChoice | undefined;
  onChange: (product: ProductChoice | undefined) => void;
}

export function ProductField({ products, value, onChange }: ProductFieldProps): ReactNode {
  const t = useTranslations('admin');
  return (
    <Field name="product" label={t('product')}>
      <Select
        value={value?.id}
        onChange={(event) => onChange(products[event.target.selectedIndex])}
      >
        {products.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
    </Field>
  );
}
