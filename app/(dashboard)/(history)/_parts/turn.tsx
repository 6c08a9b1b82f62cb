// What a page says of something that is held at an ordered endpoint, and the way to let it go.
'use client';

import { SkipForward } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import type { DeliveryView } from '@/lib/history';
import { shortId } from '@/lib/history/browser';
import { deliveryPath, eventPath } from '@/lib/values/paths';
import { skipAction } from './actions';

type Blocker = NonNullable<DeliveryView['waitsFor']>;

function nameOf({ deliveryId, eventId }: Blocker): { kind: string; id: string } {
  return { kind: eventId === null ? 'delivery' : 'event', id: shortId(eventId ?? deliveryId) };
}

export function HeldSentence({ waitsFor }: { waitsFor: Blocker | null }): ReactNode {
  const t = useTranslations('ordering');
  if (waitsFor === null) return t('next');

  const { deliveryId, eventId } = waitsFor;
  const href = eventId === null ? deliveryPath(deliveryId) : eventPath(eventId);
  return t.rich('held', {
    ...nameOf(waitsFor),
    link: (text) => (
      <Link href={href} prefetch={false} className="link whitespace-nowrap">
        {text}
      </Link>
    ),
  });
}

function SkipDialog({ blocker, onClose }: { blocker: Blocker; onClose: () => void }): ReactNode {
  const t = useTranslations('ordering.skip');
  const skip = useAction(skipAction, { done: t('done'), onSuccess: onClose });
  return (
    <ConfirmDialog
      title={t('title', nameOf(blocker))}
      description={t('text')}
      confirmLabel={t('confirm')}
      state={skip}
      onConfirm={() => skip.run(blocker.deliveryId)}
      onClose={onClose}
    />
  );
}

export function SkipLine(props: { waitsFor: Blocker | null; maySkip: boolean }): ReactNode {
  const t = useTranslations();
  const { waitsFor, maySkip } = props;
  // The page follows the queue, and must not swap what an open dialog is about.
  const [asked, setAsked] = useState<Blocker | null>(null);

  return (
    <>
      {waitsFor !== null && (
        <div className="mt-1 flex flex-wrap items-center gap-x-4 gap-y-2">
          <p className="grow basis-64 text-muted">
            {t('ordering.skip.offer')} {!maySkip && t('outcomes.askOwner')}
          </p>
          {maySkip && (
            <Button size="sm" onClick={() => setAsked(waitsFor)}>
              <SkipForward />
              {t('ordering.skip.open')}
            </Button>
          )}
        </div>
      )}
      {asked !== null && <SkipDialog blocker={asked} onClose={() => setAsked(null)} />}
    </>
  );
}
