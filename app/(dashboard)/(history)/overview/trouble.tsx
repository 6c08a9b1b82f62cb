import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ProductName } from '@/components/frame/frame-context';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime, Time } from '@/components/ui/time';
import { activityPath, organizationPath } from '@/lib/values/paths';
import type { Listing } from '@/lib/values/page';
import type { OrganizationAtLimit, TroubledEndpoint } from '@/lib/overview';
import { ListingCard } from '../_parts/list-parts';
import { EndpointName } from '../_parts/names';
import type { ProductWords } from '../_parts/product-words';

interface TroubleProps<Item> {
  listing: Listing<Item>;
  products: readonly ProductWords[];
}

interface TroubledEndpointsProps extends TroubleProps<TroubledEndpoint> {
  kind: 'failing' | 'paused';
  actions?: ReactNode;
  /** Goes at the start of each row. */
  selector?: (endpoint: TroubledEndpoint) => ReactNode;
}

export function TroubledEndpoints({
  kind,
  actions,
  selector,
  listing,
  products,
}: TroubledEndpointsProps): ReactNode {
  const t = useTranslations();

  function reasonOf({
    pausedByHand,
    lastCause,
    lastStatus,
    organization,
  }: TroubledEndpoint): string | null {
    if (pausedByHand) return t('overview.pausedByHand');
    const seconds = products.find(({ id }) => id === organization.productId)?.timeoutSeconds ?? 0;
    return lastCause && t(`causes.${lastCause}`, { status: String(lastStatus), seconds });
  }

  return (
    <ListingCard name={kind} title={t(`overview.${kind}`)} listing={listing} actions={actions}>
      <Table
        label={t(`overview.${kind}`)}
        rows={listing.items}
        rowKey={(endpoint) => endpoint.id}
        columns={[
          {
            header: t('history.fields.organization'),
            className: 'wrap-anywhere md:w-1/4',
            cell: (endpoint) => (
              <div className="flex gap-3">
                {selector?.(endpoint)}
                <div>
                  <RowLink href={activityPath(endpoint.id)} className="line-clamp-2">
                    {endpoint.organization.name}
                  </RowLink>
                  <ProductName id={endpoint.organization.productId} />
                </div>
              </div>
            ),
          },
          {
            header: t('history.fields.endpoint'),
            className: 'md:w-1/4',
            cell: (endpoint) => <EndpointName endpoint={endpoint} />,
          },
          { header: t('history.fields.reason'), cell: reasonOf },
          {
            header: t('overview.since'),
            align: 'right',
            cell: ({ since }) => since && <RelativeTime value={since} />,
          },
        ]}
      />
    </ListingCard>
  );
}

export function OrganizationsAtLimit({
  listing,
  products,
}: TroubleProps<OrganizationAtLimit>): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  return (
    <ListingCard name="atLimit" title={t('overview.atLimit')} listing={listing}>
      <Table
        label={t('overview.atLimit')}
        rows={listing.items}
        rowKey={({ productId, externalId }) => `${productId}/${externalId}`}
        columns={[
          {
            header: t('history.fields.organization'),
            className: 'wrap-anywhere md:w-1/4',
            cell: (organization) => (
              <>
                <RowLink href={organizationPath(organization, 'setup')} className="line-clamp-2">
                  {organization.name}
                </RowLink>
                <ProductName id={organization.productId} />
              </>
            ),
          },
          {
            header: t('overview.plan'),
            cell: ({ productId, plan }) =>
              products.find(({ id }) => id === productId)?.planNames[plan],
          },
          { header: t('overview.used'), align: 'right', cell: ({ used }) => format.number(used) },
          {
            header: t('overview.dropped'),
            align: 'right',
            cell: ({ dropped }) => format.number(dropped),
          },
          {
            header: t('overview.since'),
            align: 'right',
            cell: ({ exhaustedAt }) => exhaustedAt && <Time value={exhaustedAt} format="time" />,
          },
        ]}
      />
    </ListingCard>
  );
}
