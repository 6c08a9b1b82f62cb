'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction, useRequestId } from '@/components/data/use-action';
import { useDraft } from '@/components/data/use-edit';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import type { ProductChoice } from '../product-choices';
import { ProductField } from '../product-field';
import { createOrganizationAction } from './actions';
import { OrganizationFields, organizationInput } from './organization-fields';

function NewOrganizationDialog(props: {
  products: ProductChoice[];
  onClose: () => void;
}): ReactNode {
  const t = useTranslations('admin.organizations');
  const [product, setProduct] = useState(props.products[0]);
  const [draft, change] = useDraft({ name: '', plan: product?.plans[0]?.id ?? '', owners: '' });
  const requestId = useRequestId();
  const create = useAction(createOrganizationAction, {
    done: t('created'),
    onSuccess: props.onClose,
  });

  function chooseProduct(chosen: ProductChoice | undefined): void {
    setProduct(chosen);
    change({ plan: undefined });
  }

  function submit(values: FormData): void {
    const ref = {
      productId: String(values.get('product')),
      externalId: String(values.get('id')).trim(),
    };
    create.run(ref, organizationInput(draft), { requestId });
  }

  return (
    <ConfirmDialog
      title={t('new')}
      confirmLabel={t('create')}
      state={create}
      onConfirm={submit}
      onClose={props.onClose}
    >
      <ProductField products={props.products} value={product} onChange={chooseProduct} />
      <Field name="id" label={t('id')} hint={t('idHint')}>
        <Input autoComplete="off" autoCapitalize="none" spellCheck={false} />
      </Field>
      <OrganizationFields product={product} draft={draft} change={change} />
    </ConfirmDialog>
  );
}

export function NewOrganization({ products }: { products: ProductChoice[] }): ReactNode {
  const t = useTranslations('admin.organizations');
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <Plus />
        {t('new')}
      </Button>
      {open && <NewOrganizationDialog products={products} onClose={() => setOpen(false)} />}
    </>
  );
}
