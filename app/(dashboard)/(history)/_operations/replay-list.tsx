import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Card, CardHeader } from '@/components/ui/card';
import { Time } from '@/components/ui/time';
import type { EventDetail, ReplayView } from '@/lib/history';
import { deliveryPath } from '@/lib/values/paths';
import { DeliverySentence } from '../_parts/delivery-sentence';
import { EndpointLink } from '../_parts/names';

type Replays = Pick<EventDetail, 'replays' | 'attempts'>;

function ReplayItem(props: Pick<Replays, 'attempts'> & { replay: ReplayView }): ReactNode {
  const t = useTranslations();
  const { at, endpoint, delivery, since } = props.replay;

  return (
    <li className="px-4 py-4 sm:px-5">
      <div className="mb-2 flex flex-wrap items-baseline gap-x-3 gap-y-1">
        <span className="text-muted">
          <Time value={at} />
        </span>
        <EndpointLink endpoint={endpoint} />
        {delivery !== null && (
          <Link href={deliveryPath(delivery.id)} prefetch={false} className="link sm:ml-auto">
            {t('outcomes.viewDelivery')}
          </Link>
        )}
      </div>
      <p className="font-medium wrap-anywhere">
        {since !== null &&
          t.rich('operations.journeys.counted', {
            time: () => <Time value={since} format="minute" />,
          })}
        {since === null && delivery !== null && (
          <DeliverySentence
            delivery={delivery}
            attempts={props.attempts[delivery.id] ?? []}
            ofEvent
          />
        )}
      </p>
    </li>
  );
}

/** The journeys that replays gave to an event, for its page. */
export function ReplayList({ replays, attempts }: Replays): ReactNode {
  const t = useTranslations('operations.journeys');
  if (replays.length === 0) return null;
  return (
    <Card>
      <CardHeader title={t('title')} />
      <ul className="divide-y">
        {replays.map((replay) => (
          <ReplayItem key={replay.operationId} replay={replay} attempts={attempts} />
        ))}
      </ul>
    </Card>
  );
}
