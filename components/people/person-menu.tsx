'use client';

import { Mail, UserCog, UserMinus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction } from '@/components/data/use-action';
import { useEdit } from '@/components/data/use-edit';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Menu, MenuItem } from '@/components/ui/menu';
import type { FromForm } from '@/lib/values/edit';
import { RoleField, type Group, type Role } from './role-field';

export interface Person {
  email: string;
  role: Role;
  since?: Date;
  invitationFailed?: boolean;
}

export interface PersonActions {
  changeRole: (input: unknown, form: FromForm) => Promise<ActionResult<void>>;
  remove: (email: string) => Promise<ActionResult<void>>;
  /** Staff get no invitation. */
  resendInvitation?: (email: string) => Promise<ActionResult<void>>;
}

interface PersonMenuProps {
  group: Group;
  person: Person;
  actions: PersonActions;
}

type DialogProps = PersonMenuProps & { onClose: () => void };

function RoleDialog({ group, person, actions, onClose }: DialogProps): ReactNode {
  const t = useTranslations();
  const change = useEdit({ role: person.role }, actions.changeRole, {
    describe: (_field, { role }) => t(`common.role.${role}`),
    done: t('people.roleChanged'),
    onSuccess: onClose,
  });
  return (
    <ConfirmDialog
      title={t('people.changeRole')}
      description={person.email}
      confirmLabel={t('common.save')}
      state={change}
      // The role goes even if it was left as it was, since choosing it is all that this form is for.
      onConfirm={(values) => change.save({}, { email: person.email, role: values.get('role') })}
      onClose={onClose}
    >
      <RoleField group={group} current={person.role} />
    </ConfirmDialog>
  );
}

function RemoveDialog({ group, person, actions, onClose }: DialogProps): ReactNode {
  const t = useTranslations('people');
  const remove = useAction(actions.remove, { done: t('removed'), onSuccess: onClose });
  return (
    <ConfirmDialog
      danger
      title={t('removeTitle', { email: person.email })}
      description={t(`${group}.removeText`)}
      confirmLabel={t('remove')}
      state={remove}
      onConfirm={() => remove.run(person.email)}
      onClose={onClose}
    />
  );
}

type ResendProps = Pick<Person, 'email'> & {
  resend: NonNullable<PersonActions['resendInvitation']>;
  onClose: () => void;
};

function ResendDialog({ email, resend, onClose }: ResendProps): ReactNode {
  const t = useTranslations('people.members');
  const sending = useAction(resend, { done: t('added'), onSuccess: onClose });
  return (
    <ConfirmDialog
      title={t('resend')}
      description={t('resendText', { email })}
      confirmLabel={t('addConfirm')}
      state={sending}
      onConfirm={() => sending.run(email)}
      onClose={onClose}
    />
  );
}

export function PersonMenu(props: PersonMenuProps): ReactNode {
  const t = useTranslations();
  const [dialog, setDialog] = useState<'role' | 'resend' | 'remove' | null>(null);
  const { resendInvitation } = props.actions;
  const close = (): void => setDialog(null);

  return (
    <>
      <Menu label={t('common.actionsFor', { name: props.person.email })}>
        <MenuItem onSelect={() => setDialog('role')}>
          <UserCog />
          {t('people.changeRole')}
        </MenuItem>
        {resendInvitation && (
          <MenuItem onSelect={() => setDialog('resend')}>
            <Mail />
            {t('people.members.resend')}
          </MenuItem>
        )}
        <MenuItem danger onSelect={() => setDialog('remove')}>
          <UserMinus />
          {t('people.remove')}
        </MenuItem>
      </Menu>
      {dialog === 'role' && <RoleDialog {...props} onClose={close} />}
      {dialog === 'resend' && resendInvitation && (
        <ResendDialog email={props.person.email} resend={resendInvitation} onClose={close} />
      )}
      {dialog === 'remove' && <RemoveDialog {...props} onClose={close} />}
    </>
  );
}
