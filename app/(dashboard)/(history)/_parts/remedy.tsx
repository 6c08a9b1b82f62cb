'use client';

import { RotateCw, Send } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Button, ButtonLink } from '@/components/ui/button';
import type { DeliveryView, EndpointLabel, Remedy } from '@/lib/history';
import { endpointPath, recoverPath } from '@/lib/values/paths';
import { resendAction, retryAction } from './actions';

export interface Rights {
  mayResend: boolean;
  mayManage: boolean;
}

interface RemedyProps {
  remedy: Remedy;
  rights: Rights;
  endpoint: EndpointLabel;
  delivery: DeliveryView | null;
  /** Where Recover should start. */
  lostSince: Date;
}

const resends: readonly Remedy[] = ['resend', 'resendAnew', 'resendDelivered'];

function RemedyButton({ remedy, endpoint, delivery, lostSince }: RemedyProps): ReactNode {
  const t = useTranslations('outcomes.actions');
  const resend = useAction(resendAction, { done: t('resent'), toastError: true });
  const retry = useAction(retryAction, { done: t('retried'), toastError: true });

  if (remedy === 'retry') {
    return (
      <Button size="sm" pending={retry.pending} onClick={() => retry.run(endpoint.id)}>
        <RotateCw />
        {t('retry')}
      </Button>
    );
  }
  if (delivery !== null && resends.includes(remedy)) {
    const variant = delivery.status === 'delivered' || delivery.isRepeat ? 'secondary' : 'primary';
    return (
      <Button
        size="sm"
        variant={variant}
        pending={resend.pending}
        onClick={() => resend.run(delivery.id)}
      >
        <Send />
        {t(delivery.kind === 'batch' ? 'resendBatch' : 'resend')}
      </Button>
    );
  }
  if (remedy === 'recover' || remedy === 'recoverQuota') {
    const href = recoverPath(endpoint.organization, endpoint.id, lostSince);
    return (
      <ButtonLink size="sm" variant="primary" href={href}>
        {t('recover')}
      </ButtonLink>
    );
  }
  return (
    <ButtonLink size="sm" href={endpointPath(endpoint.organization, endpoint.id)}>
      {t('openSetup')}
    </ButtonLink>
  );
}

/** What to do about it, with the button that does it for those who may. */
export function RemedyLine(props: RemedyProps): ReactNode {
  const t = useTranslations('outcomes');
  const { remedy, rights } = props;
  const isResending = remedy === 'retry' || resends.includes(remedy);
  const isAllowed = isResending ? rights.mayResend : rights.mayManage;
  const isPossible = remedy !== 'endpointGone';

  return (
    <div className="mt-1 flex flex-wrap items-center gap-x-4 gap-y-2">
      <p className="grow basis-64 text-muted">
        {t(`remedy.${remedy}`)} {isPossible && !isAllowed && t('askOwner')}
      </p>
      {isPossible && isAllowed && <RemedyButton {...props} />}
    </div>
  );
}
