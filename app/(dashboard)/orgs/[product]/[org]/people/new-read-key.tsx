'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { cancelKeyAction } from '@/app/(dashboard)/admin/keys/actions';
import { EnvironmentField, KeyNameField } from '@/components/keys/key-fields';
import { NewKeyDialog } from '@/components/keys/new-key-dialog';
import { Button } from '@/components/ui/button';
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

  return (
    <NewKeyDialog
      title={t('read.new')}
      usageLabel={t('read.usage')}
      create={(input, form) => createReadKeyAction(organization, input, form)}
      cancel={cancelKeyAction}
      onClose={onClose}
    >
      <KeyNameField />
      <EnvironmentField environments={environments} />
    </NewKeyDialog>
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
