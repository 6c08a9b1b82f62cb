'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { EnvironmentField, KeyNameField } from '@/components/keys/key-fields';
import { NewKeyDialog } from '@/components/keys/new-key-dialog';
import { Button } from '@/components/ui/button';
import { RadioCard } from '@/components/ui/choice';
import { FieldGroup } from '@/components/ui/field';
import { keyRoles } from '@/lib/values/vocabulary';
import type { ProductChoice } from '../product-choices';
import { ProductField } from '../product-field';
import { cancelKeyAction, createKeyAction } from './actions';

function KeyDialog({
  products,
  onClose,
}: {
  products: ProductChoice[];
  onClose: () => void;
}): ReactNode {
  const t = useTranslations('keys');
  const [product, setProduct] = useState(products[0]);

  return (
    <NewKeyDialog
      title={t('new')}
      usageLabel={t('tryIt')}
      create={createKeyAction}
      cancel={cancelKeyAction}
      onClose={onClose}
    >
      <KeyNameField />
      <div className="grid auto-cols-fr grid-flow-col gap-4">
        <ProductField products={products} value={product} onChange={setProduct} />
        <EnvironmentField environments={product?.environments ?? []} />
      </div>
      <FieldGroup name="role" label={t('role')}>
        {keyRoles.map((role) => (
          <RadioCard
            key={role}
            name="role"
            value={role}
            defaultChecked={role === 'publish'}
            label={t(`roles.${role}.name`)}
            description={t(`roles.${role}.text`)}
          />
        ))}
      </FieldGroup>
    </NewKeyDialog>
  );
}

export function NewKey({ products }: { products: ProductChoice[] }): ReactNode {
  const t = useTranslations('keys');
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <Plus />
        {t('new')}
      </Button>
      {open && <KeyDialog products={products} onClose={() => setOpen(false)} />}
    </>
  );
}
