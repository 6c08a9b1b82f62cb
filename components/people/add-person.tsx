'use client';

import { UserPlus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction, useRequestId } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import type { FromForm } from '@/lib/values/edit';
import { RoleField, type Group } from './role-field';

interface AddPersonProps {
  group: Group;
  add: (input: { email: unknown; role: unknown }, form: FromForm) => Promise<ActionResult<void>>;
}

function AddDialog({ group, add, onClose }: AddPersonProps & { onClose: () => void }): ReactNode {
  const t = useTranslations('people');
  const requestId = useRequestId();
  const adding = useAction(add, { done: t(`${group}.added`), onSuccess: onClose });
  return (
    <ConfirmDialog
      title={t(`${group}.add`)}
      description={t(`${group}.addText`)}
      confirmLabel={t(`${group}.addConfirm`)}
      state={adding}
      onConfirm={(values) =>
        adding.run({ email: values.get('email'), role: values.get('role') }, { requestId })
      }
      onClose={onClose}
    >
      <Field name="email" label={t('email')}>
        <Input type="email" autoComplete="off" />
      </Field>
      <RoleField group={group} />
    </ConfirmDialog>
  );
}

export function AddPerson(props: AddPersonProps): ReactNode {
  const t = useTranslations('people');
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <UserPlus />
        {t(`${props.group}.add`)}
      </Button>
      {open && <AddDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
