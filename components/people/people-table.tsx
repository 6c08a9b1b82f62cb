import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { PersonMenu, type Person, type PersonActions } from './person-menu';
import type { Group } from './role-field';

interface PeopleTableProps {
  group: Group;
  people: Person[];
  ownEmail: string;
  /** Null for a viewer who may only look. */
  actions: PersonActions | null;
}

export function PeopleTable({ group, people, ownEmail, actions }: PeopleTableProps): ReactNode {
  const t = useTranslations();
  return (
    <Table
      label={t(`people.${group}.title`)}
      rows={people}
      rowKey={(person) => person.email}
      columns={[
        {
          header: t('people.email'),
          className: 'wrap-anywhere md:w-3/5',
          cell: ({ email, invitationFailed }) => (
            <>
              <span className="mr-2 font-medium">{email}</span>
              {email === ownEmail && <Badge>{t('people.you')}</Badge>}
              {invitationFailed && (
                <Badge tone="danger" dot>
                  {t('people.members.notDelivered')}
                </Badge>
              )}
            </>
          ),
        },
        { header: t('people.role'), cell: ({ role }) => t(`common.role.${role}`) },
        group === 'members' && {
          header: t('people.since'),
          cell: ({ since }) => since && <Time value={since} format="date" />,
        },
        actions !== null && {
          header: t('common.actions'),
          actions: true,
          cell: (person) => <PersonMenu group={group} person={person} actions={actions} />,
        },
      ]}
    />
  );
}
