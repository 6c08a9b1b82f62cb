import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card, CardHeader } from '@/components/ui/card';
import { Code } from '@/components/ui/code-block';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Messages } from '@/messages';
import type { RefusedPublishView } from '@/lib/history/search/find-refused-publishes';

function Reason({ code }: { code: string }): ReactNode {
  const t = useTranslations('search.refused.reasons');
  const key = code as keyof Messages['search']['refused']['reasons'];
  return (
    <>
      {t.has(key) && <span className="block">{t(key)}</span>}
      <Code>{code}</Code>
    </>
  );
}

export function RefusedPublishes({ notes }: { notes: readonly RefusedPublishView[] }): ReactNode {
  const t = useTranslations();
  if (notes.length === 0) return null;
  return (
    <Card>
      <CardHeader title={t('search.refused.title')} description={t('search.refused.description')} />
      <Table
        label={t('search.refused.title')}
        rows={notes}
        rowKey={(note) => note.id}
        columns={[
          {
            header: t('history.fields.reason'),
            className: 'md:w-1/3',
            cell: ({ code }) => <Reason code={code} />,
          },
          {
            header: t('history.fields.organization'),
            className: 'wrap-anywhere',
            cell: ({ organization, productId, environment }) => (
              <>
                <span className="block">{organization}</span>
                <span className="text-xs text-muted">
                  {productId} · {t(`common.environment.${environment}`)}
                </span>
              </>
            ),
          },
          {
            header: t('history.fields.type'),
            className: 'wrap-anywhere',
            cell: ({ type }) => type,
          },
          {
            header: t('history.fields.reference'),
            className: 'wrap-anywhere',
            cell: ({ refs }) =>
              refs.length > 0 && <span className="font-mono text-xs">{refs.join(', ')}</span>,
          },
          {
            header: t('history.fields.time'),
            align: 'right',
            cell: ({ at }) => <Time value={at} />,
          },
        ]}
      />
    </Card>
  );
}
