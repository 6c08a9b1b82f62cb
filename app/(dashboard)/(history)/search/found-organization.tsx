import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { CardBody, CardHeader } from '@/components/ui/card';
import type { EndpointLabel, OrganizationHit } from '@/lib/history';
import { historyPath, organizationPath } from '@/lib/values/paths';
import { capitalize } from '@/lib/catalog';
import { EndpointLink, EndpointStatusBadge } from '../_parts/names';
import { productWords } from '../_parts/product-words';

interface EndpointRowsProps {
  endpoints: readonly EndpointLabel[];
  withOrganization?: boolean;
}

export function EndpointRows({ endpoints, withOrganization }: EndpointRowsProps): ReactNode {
  return (
    <ul className="divide-y">
      {endpoints.map((endpoint) => (
        <li key={endpoint.id} className="flex items-center justify-between gap-3 px-4 py-3 sm:px-5">
          <div className="min-w-0">
            <EndpointLink endpoint={endpoint} />
            <p className="line-clamp-2 text-xs wrap-anywhere text-muted">
              {[
                withOrganization && endpoint.organization.name,
                endpoint.externalId,
                endpoint.description,
              ]
                .filter(Boolean)
                .join(' · ')}
            </p>
          </div>
          <EndpointStatusBadge endpoint={endpoint} />
        </li>
      ))}
    </ul>
  );
}

/** With the state of its endpoints, which often is the answer already. */
export async function FoundOrganization({
  organization,
}: {
  organization: OrganizationHit;
}): Promise<ReactNode> {
  const t = await getTranslations();
  const product = await productWords(organization.productId);
  const links = [
    [organizationPath(organization, 'setup'), t('frame.nav.setup')],
    [historyPath('events', organization), capitalize(product.noun.plural)],
    [historyPath('deliveries', organization), t('history.deliveries.title')],
  ] as const;

  return (
    <section>
      <CardHeader
        title={organization.name}
        description={[
          product.name,
          organization.externalId,
          product.planNames[organization.plan],
        ].join(' · ')}
        actions={links.map(([href, label]) => (
          <ButtonLink key={href} size="sm" href={href} prefetch={false}>
            {label}
          </ButtonLink>
        ))}
      />
      {organization.endpoints.length === 0 ? (
        <CardBody className="text-muted">{t('search.noEndpoints')}</CardBody>
      ) : (
        <EndpointRows endpoints={organization.endpoints} />
      )}
    </section>
  );
}
