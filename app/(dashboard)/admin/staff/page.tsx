import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { AddPerson } from '@/components/people/add-person';
import { PeopleTable } from '@/components/people/people-table';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { listStaff } from '@/lib/identity';
import { MailNotice } from '../mail-notice';
import { addStaffAction, changeRoleAction, removeStaffAction } from './actions';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('people.staff'))('title') };
}

export default async function StaffPage(): Promise<ReactNode> {
  const t = await getTranslations('people.staff');
  const { staff, ownEmail } = await loadPage(async (ctx, actor) => ({
    staff: await listStaff(ctx, actor),
    ownEmail: actor.email,
  }));

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description')}
        actions={<AddPerson group="staff" add={addStaffAction} />}
      />
      <MailNotice />
      <Card>
        <PeopleTable
          group="staff"
          people={staff}
          ownEmail={ownEmail}
          actions={{ changeRole: changeRoleAction, remove: removeStaffAction }}
        />
      </Card>
    </>
  );
}
