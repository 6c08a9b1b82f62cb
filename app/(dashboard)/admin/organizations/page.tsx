import { Building2, SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import { getLocale, getTranslations } from 'next-intl/server';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Input } from '@/components/ui/field';
import { PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { authorize, can } from '@/lib/access';
import { toReference } from '@/lib/publishing';
import { listOrganizations } from '@/lib/organizations';
import { FirstSteps } from '../first-steps';
import { MailNotice } from '../mail-notice';
import { productChoices } from '../product-choices';
import { NewOrganization } from './new-organization';
import { OrganizationTable } from './organization-table';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('frame.nav'))('organizations') };
}

export default async function OrganizationsPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('admin.organizations');
  const { q = '', cursor } = await queryOf(props);
  const { page, products, canManage } = await loadPage(async (ctx, actor) => {
    authorize(actor, 'read_installation');
    return {
      page: await listOrganizations(ctx, actor, { q: toReference(q), cursor }),
      products: productChoices(ctx.products, await getLocale()),
      canManage: can(actor, 'manage_organizations'),
    };
  });
  const hasNone = page.total === 0 && q === '';

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description')}
        actions={canManage && <NewOrganization products={products} />}
      />
      <FirstSteps />
      {canManage && <MailNotice />}
      {!hasNone && (
        <Form action="/admin/organizations" className="-mb-2 flex max-w-md gap-2">
          <Input
            key={q}
            type="search"
            name="q"
            defaultValue={q}
            aria-label={t('filterLabel')}
            placeholder={t('filterLabel')}
          />
          <Button type="submit">{t('filter')}</Button>
        </Form>
      )}
      <Card>
        {page.items.length > 0 ? (
          <OrganizationTable organizations={page.items} products={products} canManage={canManage} />
        ) : (
          <EmptyState icon={hasNone ? Building2 : SearchX} title={t(hasNone ? 'none' : 'noMatch')}>
            {hasNone && t('noneText')}
          </EmptyState>
        )}
        <Pager nextCursor={page.nextCursor} total={page.total} />
      </Card>
    </>
  );
}
