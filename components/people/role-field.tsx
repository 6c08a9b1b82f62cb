import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { RadioCard } from '@/components/ui/choice';
import { FieldGroup } from '@/components/ui/field';
import type { MemberRole, StaffRole } from '@/lib/values/vocabulary';

export type Role = MemberRole | StaffRole;

/** The lesser role first, as it is the default. */
const rolesByGroup = { members: ['member', 'owner'], staff: ['support', 'operator'] } as const;

export type Group = keyof typeof rolesByGroup;

export function RoleField({ group, current }: { group: Group; current?: Role }): ReactNode {
  const t = useTranslations();
  const roles = rolesByGroup[group];
  return (
    <FieldGroup name="role" label={t('people.role')}>
      {roles.map((role) => (
        <RadioCard
          key={role}
          name="role"
          value={role}
          defaultChecked={role === (current ?? roles[0])}
          label={t(`common.role.${role}`)}
          description={t(`people.roles.${role}`)}
        />
      ))}
    </FieldGroup>
  );
}
