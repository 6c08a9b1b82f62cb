import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryStatus, EndpointStatus } from '@/lib/values/vocabulary';
import { Badge, type Tone } from './badge';

type Status = EndpointStatus | DeliveryStatus;

const tones: Record<Status, Tone> = {
  active: 'success',
  failing: 'danger',
  paused: 'warning',
  pending: 'accent',
  delivered: 'success',
  failed: 'danger',
  cancelled: 'neutral',
};

export function StatusBadge({ status }: { status: Status }): ReactNode {
  const t = useTranslations('common.status');
  return (
    <Badge tone={tones[status]} dot>
      {t(status)}
    </Badge>
  );
}
