'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction, useRequestId } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Checkbox } from '@/components/ui/choice';
import { CodeBlock } from '@/components/ui/code-block';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import { Field, FieldGroup, Input, Select } from '@/components/ui/field';
import { alertFormats, alertTypes } from '@/lib/values/alerts';
import { environments } from '@/lib/values/vocabulary';
import type { ProductChoice } from '../product-choices';
import { createAlertEndpointAction } from './actions';

interface Props {
  products: ProductChoice[];
}

function toInput(values: FormData): object {
  const types = values.getAll('event_types');
  return {
    url: values.get('url'),
    format: values.get('format') || undefined,
    product: values.get('product') || undefined,
    environment: values.get('environment'),
    // With every box ticked, it also gets the types that a later release adds.
    event_types: types.length === alertTypes.length ? null : types,
  };
}

function Fields({ products }: Props): ReactNode {
  const t = useTranslations();
  const [productId, setProductId] = useState('');
  const offered = products.find(({ id }) => id === productId)?.environments ?? environments;

  return (
    <>
      <Field name="url" label={t('alerts.url')} hint={t('alerts.urlHint')}>
        <Input required inputMode="url" autoComplete="off" placeholder="https://" />
      </Field>
      <Field name="format" label={t('alerts.format')}>
        <Select>
          <option value="">{t('alerts.formatByUrl')}</option>
          {alertFormats.map((format) => (
            <option key={format} value={format}>
              {t(`alerts.formats.${format}`)}
            </option>
          ))}
        </Select>
      </Field>
      <div className="grid grid-cols-2 gap-4">
        <Field name="product" label={t('admin.product')}>
          <Select value={productId} onChange={(event) => setProductId(event.target.value)}>
            <option value="">{t('alerts.allProducts')}</option>
            {products.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field name="environment" label={t('keys.environment')}>
          <Select>
            {offered.map((environment) => (
              <option key={environment} value={environment}>
                {t(`common.environment.${environment}`)}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <FieldGroup name="event_types" label={t('alerts.title')}>
        {alertTypes.map((type) => (
          <Checkbox
            key={type}
            name="event_types"
            value={type}
            defaultChecked
            label={type}
            description={t(`alerts.types.${type}`)}
          />
        ))}
      </FieldGroup>
    </>
  );
}

function NewDialog({ products, onClose }: Props & { onClose: () => void }): ReactNode {
  const t = useTranslations('alerts');
  const requestId = useRequestId();
  const creation = useAction(createAlertEndpointAction, { lost: t('lost') });

  if (creation.data === undefined) {
    return (
      <ConfirmDialog
        title={t('new')}
        confirmLabel={t('create')}
        state={creation}
        onConfirm={(values) => creation.run(toInput(values), { requestId })}
        onClose={onClose}
      >
        <Fields products={products} />
      </ConfirmDialog>
    );
  }

  return (
    <Dialog wide title={t('ready')} description={t('shownOnce')} onClose={onClose}>
      <div className="flex flex-col gap-4">
        <CodeBlock wrap label={t('secret')} code={creation.data.secret} />
        <DialogDone onClose={onClose} />
      </div>
    </Dialog>
  );
}

export function NewAlertEndpoint({ products }: Props): ReactNode {
  const t = useTranslations('alerts');
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setIsOpen(true)}>
        <Plus />
        {t('new')}
      </Button>
      {isOpen && <NewDialog products={products} onClose={() => setIsOpen(false)} />}
    </>
  );
}
