'use client';

import { Pencil, Trash2, Users } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ShownError } from '@/components/data/action-result';
import { useAction } from '@/components/data/use-action';
import { useDraft, useEdit } from '@/components/data/use-edit';
import { Field, Input } from '@/components/ui/field';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Menu, MenuItem, MenuLink, MenuSeparator } from '@/components/ui/menu';
import { organizationPath } from '@/lib/values/paths';
import type { OrganizationView } from '@/lib/organizations';
import type { ProductChoice } from '../product-choices';
import { deleteOrganizationAction, updateOrganizationAction } from './actions';
import { OrganizationFields, organizationInput } from './organization-fields';

interface MenuProps {
  organization: OrganizationView;
  product: ProductChoice | undefined;
}

type DialogProps = MenuProps & { onClose: () => void };

function EditDialog({ organization, product, onClose }: DialogProps): ReactNode {
  const t = useTranslations();
  const edit = useEdit(
    { name: organization.name, plan: organization.plan },
    (changes, form) => updateOrganizationAction(organization, changes, form),
    {
      describe: (field, { name, plan }) =>
        field === 'name' ? name : (product?.plans.find(({ id }) => id === plan)?.name ?? plan),
      done: t('admin.organizations.saved'),
      onSuccess: onClose,
    },
  );
  const start = { ...edit.seen, owners: '' };
  const [draft, change] = useDraft(start);

  return (
    <ConfirmDialog
      title={t('admin.organizations.editTitle', { name: organization.name })}
      confirmLabel={t('common.save')}
      state={edit}
      onConfirm={() => edit.save(organizationInput(start), organizationInput(draft))}
      onClose={onClose}
    >
      <OrganizationFields product={product} draft={draft} change={change} />
    </ConfirmDialog>
  );
}

function DeleteDialog({ organization, onClose }: DialogProps): ReactNode {
  const t = useTranslations('admin.organizations');
  const [mismatch, setMismatch] = useState<ShownError | null>(null);
  const erase = useAction(deleteOrganizationAction, { done: t('deleted'), onSuccess: onClose });

  function confirm(values: FormData): void {
    const matches = String(values.get('id')).trim() === organization.externalId;
    setMismatch(matches ? null : { code: 'invalid_request', field: 'id', message: t('wrongId') });
    if (matches) erase.run(organization);
  }

  return (
    <ConfirmDialog
      danger
      title={t('deleteTitle', { name: organization.name })}
      description={t('deleteText')}
      confirmLabel={t('delete')}
      state={{ pending: erase.pending, error: mismatch ?? erase.error }}
      onConfirm={confirm}
      onClose={onClose}
    >
      <Field name="id" label={t('typeId', { id: organization.externalId })}>
        <Input autoComplete="off" autoCapitalize="none" spellCheck={false} />
      </Field>
    </ConfirmDialog>
  );
}

export function OrganizationMenu(props: MenuProps): ReactNode {
  const t = useTranslations();
  const [dialog, setDialog] = useState<'edit' | 'delete' | null>(null);
  const close = (): void => setDialog(null);

  return (
    <>
      <Menu label={t('common.actionsFor', { name: props.organization.name })}>
        <MenuItem onSelect={() => setDialog('edit')}>
          <Pencil />
          {t('admin.organizations.edit')}
        </MenuItem>
        <MenuLink href={organizationPath(props.organization, 'people')}>
          <Users />
          {t('frame.nav.people')}
        </MenuLink>
        <MenuSeparator />
        <MenuItem danger onSelect={() => setDialog('delete')}>
          <Trash2 />
          {t('admin.organizations.delete')}
        </MenuItem>
      </Menu>
      {dialog === 'edit' && <EditDialog {...props} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog {...props} onClose={close} />}
    </>
  );
}
