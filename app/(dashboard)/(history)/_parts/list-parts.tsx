import { Download, FunnelX, Inbox, X } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { DownloadLink } from '@/components/frame/download-link';
import { Badge } from '@/components/ui/badge';
import { buttonClass, ButtonLink } from '@/components/ui/button';
import { Card, CardHeader } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { ListingPager } from '@/components/ui/pager';
import type { Listing } from '@/lib/values/page';
import { withQuery } from '@/lib/values/with-query';
import type { ListQuery } from './load-list';

/** These say where the viewer is, rather than what to filter by. */
const PLACE = ['product', 'organization', 'cursor', 'limit'];

function isFiltered(query: ListQuery): boolean {
  return Object.keys(query).some((name) => !PLACE.includes(name));
}

export function ListActions({ path, query }: { path: string; query: ListQuery }): ReactNode {
  const t = useTranslations('history.list');
  const { product, organization } = query;
  const download = withQuery(`${path}/export`, { ...query, cursor: null });
  return (
    <>
      {isFiltered(query) && (
        <ButtonLink variant="ghost" href={withQuery(path, { product, organization })}>
          <X />
          {t('clear')}
        </ButtonLink>
      )}
      <DownloadLink href={download} className={buttonClass({})}>
        <Download />
        {t('download')}
      </DownloadLink>
    </>
  );
}

export function BadFilter({ path, name }: { path: string; name: string }): ReactNode {
  const t = useTranslations('history.list');
  const clear = <ButtonLink href={path}>{t('clear')}</ButtonLink>;
  return (
    <Card>
      <EmptyState icon={FunnelX} level={1} title={t('badFilter')} actions={clear}>
        {t('badFilterHint', { name })}
      </EmptyState>
    </Card>
  );
}

export function EmptyList({ query, hint }: { query: ListQuery; hint: string }): ReactNode {
  const t = useTranslations('history.list');
  if (query.cursor !== undefined)
    return <EmptyState icon={Inbox} title={t(isFiltered(query) ? 'noOlderMatch' : 'noOlder')} />;
  return isFiltered(query) ? (
    <EmptyState icon={FunnelX} title={t('noMatch')}>
      {t('noMatchHint')}
    </EmptyState>
  ) : (
    <EmptyState icon={Inbox} title={t('empty')}>
      {hint}
    </EmptyState>
  );
}

/** A page that has stopped refreshing must not pass for a quiet one. */
export function StaleNotice({ isStale }: { isStale: boolean }): ReactNode {
  const t = useTranslations('history.list');
  return isStale && <Notice tone="warning">{t('stale')}</Notice>;
}

interface ListingCardProps {
  /** Where the URL holds this list's page. */
  name: string;
  title: string;
  description?: string;
  listing: Listing<unknown>;
  actions?: ReactNode;
  children: ReactNode;
}

/** A counted list, with its total and the way to its other pages. An empty one takes no room. */
export function ListingCard(props: ListingCardProps): ReactNode {
  const format = useFormatter();
  const { name, title, description, actions, children } = props;
  const { total, page, pageSize } = props.listing;
  if (total === 0) return null;
  return (
    <Card id={name}>
      <CardHeader
        title={
          <>
            {title} <Badge>{format.number(total)}</Badge>
          </>
        }
        description={description}
        actions={actions}
      />
      {children}
      <ListingPager name={name} label={title} listing={{ total, page, pageSize }} />
    </Card>
  );
}
