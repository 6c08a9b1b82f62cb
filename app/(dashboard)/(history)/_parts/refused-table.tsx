import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ProductName } from '@/components/frame/frame-context';
import { Badge } from '@/components/ui/badge';
import { Code } from '@/components/ui/code-block';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Messages } from '@/messages';
import type { RefusedPublishView } from '@/lib/history';
import type { Listing } from '@/lib/values/page';
import { ListingCard } from './list-parts';

type Note = RefusedPublishView;

function Reason({ note: { code, field, message } }: { note: Note }): ReactNode {
  const t = useTranslations('search.refused');
  const key = `reasons.${code as keyof Messages['search']['refused']['reasons']}` as const;
  return (
    <div className="space-y-1 wrap-anywhere">
      {t.has(key) && <p className="font-medium">{t(key)}</p>}
      {message !== null && <p lang="en">{message}</p>}
      <p className="text-xs text-muted">
        <Code>{code}</Code>{' '}
        {field !== null && t.rich('field', { field: () => <Code>{field}</Code> })}
      </p>
    </div>
  );
}

function Labels({ note: { refs, idempotencyKey } }: { note: Note }): ReactNode {
  const t = useTranslations('history.fields');
  return (
    <>
      {refs.length > 0 && <p className="font-mono text-xs">{refs.join(', ')}</p>}
      {idempotencyKey !== null && (
        <p className="text-xs text-muted">
          {t('idempotencyKey')}: <span className="font-mono">{idempotencyKey}</span>
        </p>
      )}
    </>
  );
}

export function RefusedPublishes({ notes }: { notes: Listing<Note> }): ReactNode {
  const t = useTranslations();
  return (
    <ListingCard
      name="refused"
      title={t('search.refused.title')}
      description={t('search.refused.description')}
      listing={notes}
    >
      <Table
        label={t('search.refused.title')}
        rows={notes.items}
        rowKey={(note) => note.id}
        columns={[
          {
            header: t('history.fields.reason'),
            className: 'md:w-1/3',
            cell: (note) => <Reason note={note} />,
          },
          {
            header: t('history.fields.organization'),
            className: 'wrap-anywhere',
            cell: ({ organization, productId, environment }) => (
              <>
                <span className="block">{organization}</span>
                <ProductName id={productId} />
                {environment === 'test' && <Badge>{t('common.environment.test')}</Badge>}
              </>
            ),
          },
          {
            header: t('history.fields.type'),
            className: 'wrap-anywhere md:min-w-36',
            cell: ({ type }) => type,
          },
          {
            header: t('history.fields.reference'),
            className: 'wrap-anywhere',
            cell: (note) => <Labels note={note} />,
          },
          {
            header: t('history.fields.time'),
            align: 'right',
            cell: ({ at }) => <Time value={at} />,
          },
        ]}
      />
    </ListingCard>
  );
}
