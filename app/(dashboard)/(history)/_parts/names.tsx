// How the history names the things that it shows.
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ProductName } from '@/components/frame/frame-context';
import { Badge } from '@/components/ui/badge';
import { StatusBadge } from '@/components/ui/status-badge';
import type { DeliveryView, EndpointLabel, OrganizationLabel } from '@/lib/history';
import { shortId } from '@/lib/history/browser';
import { activityPath, organizationPath } from '@/lib/values/paths';

export function hostOf(origin: string): string {
  return origin.replace(/^https:\/\//, '');
}

/** What tells apart two endpoints of one origin. */
export function EndpointTraits({ endpoint }: { endpoint: EndpointLabel }): ReactNode {
  const t = useTranslations();
  const traits = [
    t(`history.mode.${endpoint.mode}`),
    endpoint.environment === 'test' && t('common.environment.test'),
    endpoint.status === 'deleted' && t('history.deleted'),
    shortId(endpoint.id),
  ];
  return (
    <span className="text-xs font-normal text-muted">{traits.filter(Boolean).join(' · ')}</span>
  );
}

export function EndpointName({ endpoint }: { endpoint: EndpointLabel }): ReactNode {
  return (
    <>
      <span className="block md:max-w-52 md:truncate">{hostOf(endpoint.origin)}</span>
      <EndpointTraits endpoint={endpoint} />
    </>
  );
}

export function EndpointLink({ endpoint }: { endpoint: EndpointLabel }): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-baseline gap-x-2 wrap-anywhere">
      <Link href={activityPath(endpoint.id)} prefetch={false} className="link">
        {hostOf(endpoint.origin)}
      </Link>
      <EndpointTraits endpoint={endpoint} />
    </span>
  );
}

export function EndpointStatusBadge({ endpoint }: { endpoint: EndpointLabel }): ReactNode {
  const t = useTranslations('history');
  if (endpoint.status === 'deleted') return <Badge dot>{t('deleted')}</Badge>;
  return <StatusBadge status={endpoint.status} />;
}

export function OrganizationName({ organization }: { organization: OrganizationLabel }): ReactNode {
  return (
    <>
      <span className="block truncate md:max-w-40">{organization.name}</span>
      <ProductName id={organization.productId} />
    </>
  );
}

export function OrganizationLink({ organization }: { organization: OrganizationLabel }): ReactNode {
  return (
    <Link
      href={organizationPath(organization, 'setup')}
      prefetch={false}
      title={organization.name}
      className="link line-clamp-2 w-fit"
    >
      {organization.name}
    </Link>
  );
}

export function DeliveryTitle(props: {
  delivery: Pick<DeliveryView, 'kind' | 'type' | 'batchSize'>;
}): ReactNode {
  const t = useTranslations('history.kind');
  const { kind, type, batchSize } = props.delivery;
  return kind === 'event' ? type : t(kind, { count: batchSize ?? 0 });
}
