import { ScrollText } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ProductName } from '@/components/frame/frame-context';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Pager } from '@/components/ui/pager';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Page } from '@/lib/values/page';
import { organizationPath } from '@/lib/values/paths';
import type { AuditEntryView } from '@/lib/audit';
import type { Products } from '@/lib/catalog';
import { AuditDetails } from './audit-details';

interface AuditLogProps {
  page: Page<AuditEntryView>;
  products: Products;
  namesOrganizations?: boolean;
}

export function AuditLog({ page, products, namesOrganizations = false }: AuditLogProps): ReactNode {
  const t = useTranslations('audit');
  return (
    <Card>
      {page.items.length === 0 ? (
        <EmptyState icon={ScrollText} title={t('none')} />
      ) : (
        <Table
          label={t('title')}
          rows={page.items}
          rowKey={(entry) => entry.id}
          columns={[
            {
              header: t('change'),
              className: 'wrap-anywhere',
              cell: ({ action, details, organization }) => (
                <>
                  <span className="font-medium">{t(`actions.${action}`)}</span>
                  <AuditDetails
                    details={details}
                    product={products.get(organization?.productId ?? String(details.product))}
                  />
                </>
              ),
            },
            namesOrganizations && {
              header: t('organization'),
              className: 'wrap-anywhere md:w-1/5',
              cell: ({ organization }) =>
                organization && (
                  <>
                    <Link
                      href={organizationPath(organization, 'audit')}
                      prefetch={false}
                      className="line-clamp-2 hover:underline"
                    >
                      {organization.name}
                    </Link>
                    <ProductName id={organization.productId} />
                  </>
                ),
            },
            {
              header: t('by'),
              className: 'wrap-anywhere md:w-1/4',
              cell: ({ actorKind, actorLabel }) => (
                <>
                  {actorLabel}
                  {actorKind !== 'user' && (
                    <span className="block text-xs text-muted">{t(`via.${actorKind}`)}</span>
                  )}
                </>
              ),
            },
            { header: t('time'), className: 'md:w-px', cell: ({ at }) => <Time value={at} /> },
          ]}
        />
      )}
      <Pager nextCursor={page.nextCursor} />
    </Card>
  );
}
