import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { loadPage } from '@/app/_server/load-page';
import {
  organizationOf,
  queryOf,
  type OrganizationProps,
  type QueryProps,
} from '@/app/_server/page-props';
import { AuditLog } from '@/components/audit/audit-log';
import { PageHeader } from '@/components/ui/page-header';
import { listAuditEntries } from '@/lib/audit';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('audit'))('title') };
}

export default async function OrganizationAuditPage(
  props: OrganizationProps & QueryProps,
): Promise<ReactNode> {
  const t = await getTranslations('audit');
  const ref = await organizationOf(props);
  const query = await queryOf(props);
  const page = await loadPage((ctx, actor) => listAuditEntries(ctx, actor, ref, query));

  return (
    <>
      <PageHeader title={t('title')} description={t('ofOrganization')} />
      <AuditLog page={page} products={appContext().products} />
    </>
  );
}
