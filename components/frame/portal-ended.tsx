import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ExpirySignal } from './host-page';
import { Intro } from './intro';

/** A portal visitor has no account here, so the sign-in form would send them nothing. */
export function PortalEnded({ what }: { what: 'link' | 'session' }): ReactNode {
  const t = useTranslations('signIn');
  return (
    <>
      <Intro title={t(what === 'link' ? 'spent.title' : 'portalEnded.title')}>
        {t('portalEnded.text')}
      </Intro>
      <ExpirySignal />
    </>
  );
}
