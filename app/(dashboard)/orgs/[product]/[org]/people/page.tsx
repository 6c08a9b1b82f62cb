import { Users } from 'lucide-react';
import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { revokeKeyAction } from '@/app/(dashboard)/admin/keys/actions';
import { loadPage } from '@/app/_server/load-page';
import { organizationOf, type OrganizationProps } from '@/app/_server/page-props';
import { KeyTable } from '@/components/keys/key-table';
import { AddPerson } from '@/components/people/add-person';
import { PeopleTable } from '@/components/people/people-table';
import { Card, CardHeader } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { PageHeader } from '@/components/ui/page-header';
import { can, reachOrganization } from '@/lib/access';
import { productById } from '@/lib/catalog';
import { listKeys, listMembers } from '@/lib/identity';
import { canSendMail } from '@/lib/notifications';
import {
  changeRoleAction,
  inviteMemberAction,
  removeMemberAction,
  resendInvitationAction,
} from './actions';
import { NewReadKey } from './new-read-key';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('people.members'))('title') };
}

export default async function PeoplePage(props: OrganizationProps): Promise<ReactNode> {
  const t = await getTranslations();
  const ref = await organizationOf(props);
  const view = await loadPage(async (ctx, actor) => {
    const { id, productId } = await reachOrganization(ctx, actor, ref, 'read_members');
    return {
      members: await listMembers(ctx, actor, ref),
      keys: can(actor, 'manage_organization_keys', id) ? await listKeys(ctx, actor, ref) : null,
      environments: productById(ctx.products, productId).environments,
      canManage: can(actor, 'manage_members', id),
      sendsMail: await canSendMail(ctx),
      ownEmail: actor.email,
    };
  });
  const { members, keys, canManage } = view;
  const actions = {
    changeRole: changeRoleAction.bind(null, ref),
    remove: removeMemberAction.bind(null, ref),
    resendInvitation: resendInvitationAction.bind(null, ref),
  };

  return (
    <>
      <PageHeader
        title={t('people.members.title')}
        description={t('people.members.description')}
        actions={
          canManage && <AddPerson group="members" add={inviteMemberAction.bind(null, ref)} />
        }
      />
      {canManage && !view.sendsMail && <Notice tone="warning">{t('people.members.noMail')}</Notice>}
      <Card>
        {members.length > 0 ? (
          <PeopleTable
            group="members"
            people={members}
            ownEmail={view.ownEmail}
            actions={canManage ? actions : null}
          />
        ) : (
          <EmptyState icon={Users} title={t('people.members.none')}>
            {t('people.members.noneText')}
          </EmptyState>
        )}
      </Card>
      {keys !== null && (
        <Card>
          <CardHeader
            title={t('keys.read.title')}
            description={t('keys.read.description')}
            actions={<NewReadKey organization={ref} environments={view.environments} />}
          />
          {keys.length > 0 && <KeyTable keys={keys} revoke={revokeKeyAction} />}
        </Card>
      )}
    </>
  );
}
