'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { EnvironmentField, keyInput, KeyNameField } from '@/components/keys/key-fields';
import { NewKeyDialog } from '@/components/keys/new-key-dialog';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { createReadKeyAction } from './actions';

interface NewReadKeyProps {
  organization: OrganizationRef;
  environments: readonly Environment[];
}

function ReadKeyDialog({
  organization,
  environments,
  onClose,
}: NewReadKeyProps & { onClose: () => void }): ReactNode {
  const t = useTranslations('keys');
  const create = useAction(createReadKeyAction);
  if (create.data)
    return <NewKeyDialog {...create.data} usageLabel={t('read.usage')} onClose={onClose} />;

  return (
    <ConfirmDialog
      title={t('read.new')}
      confirmLabel={t('create')}
      state={create}
      onConfirm={(values) => create.run(organization, keyInput(values))}
      onClose={onClose}
    >
      <KeyNameField />
      <EnvironmentField environments={environments} />
    </ConfirmDialog>
  );
}

export function NewReadKey(props: NewReadKeyProps): ReactNode {
  const t = useTranslations('keys.read');
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button size="sm" onClick={() => setOpen(true)}>
        <Plus />
        {t('new')}
      </Button>
      {open && <ReadKeyDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
