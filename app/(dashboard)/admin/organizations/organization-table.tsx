import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { organizationKey } from '@/components/frame/nav-model';
import { RowLink, Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { organizationPath } from '@/lib/values/paths';
import type { OrganizationView } from '@/lib/organizations';
import type { ProductChoice } from '../product-choices';
import { OrganizationMenu } from './organization-menu';

interface OrganizationTableProps {
  organizations: OrganizationView[];
  products: ProductChoice[];
  canManage: boolean;
}

export function OrganizationTable({
  organizations,
  products,
  canManage,
}: OrganizationTableProps): ReactNode {
  const t = useTranslations();
  const productOf = (row: OrganizationView): ProductChoice | undefined =>
    products.find((product) => product.id === row.productId);

  return (
    <Table
      label={t('frame.nav.organizations')}
      rows={organizations}
      rowKey={organizationKey}
      columns={[
        {
          header: t('admin.organizations.name'),
          className: 'wrap-anywhere md:w-1/2',
          cell: (row) => (
            <>
              <RowLink href={organizationPath(row, 'setup')}>{row.name}</RowLink>
              <span className="block font-mono text-xs text-muted">{row.externalId}</span>
            </>
          ),
        },
        { header: t('admin.product'), cell: (row) => productOf(row)?.name },
        {
          header: t('admin.organizations.plan'),
          cell: (row) => productOf(row)?.plans.find((plan) => plan.id === row.plan)?.name,
        },
        {
          header: t('admin.organizations.since'),
          cell: (row) => <Time value={row.createdAt} format="date" />,
        },
        canManage && {
          header: t('common.actions'),
          actions: true,
          cell: (row) => <OrganizationMenu organization={row} product={productOf(row)} />,
        },
      ]}
    />
  );
}
