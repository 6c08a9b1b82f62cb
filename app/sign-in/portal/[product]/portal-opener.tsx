'use client';

import { useTranslations } from 'next-intl';
import { startTransition, useEffect, useRef, useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { useIsFramed } from '@/components/frame/host-page';
import { findCookieKind, savePreference } from '@/components/frame/preferences';
import { Button, buttonClass } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { openPortalAction } from '../../actions';
import { Intro } from '@/components/frame/intro';
import { PortalEnded } from '@/components/frame/portal-ended';

/** `open` is a used link whose session this browser holds. */
export type LinkState = 'unused' | 'open' | 'spent';

interface PortalOpenerProps {
  token: string;
  state: LinkState;
  locale?: string;
  theme?: string;
}

/** The link is still unused, and works where the page is not a third party. */
function NoCookies(): ReactNode {
  const t = useTranslations('signIn.portal');
  if (!useIsFramed()) return <Intro title={t('noCookies')}>{t('allowCookies')}</Intro>;
  return (
    <>
      <Intro title={t('noCookies')}>{t('notInFrame')}</Intro>
      <a
        href={window.location.href}
        target="_blank"
        rel="noreferrer"
        className={buttonClass({ variant: 'primary' })}
      >
        {t('newTab')}
      </a>
    </>
  );
}

function enter(): void {
  window.location.replace('/');
}

export function PortalOpener({ token, locale, theme, ...props }: PortalOpenerProps): ReactNode {
  const t = useTranslations();
  // Setting the cookie renders this page once more, by when the link is used up.
  const [state] = useState(props.state);
  const [keepsCookies, setKeepsCookies] = useState(true);
  const hasStarted = useRef(false);
  const redeem = useAction(openPortalAction, { refresh: false, onSuccess: enter });

  function open(): void {
    const cookieKind = findCookieKind();
    if (cookieKind === null) return setKeepsCookies(false);
    if (locale !== undefined) savePreference('locale', locale);
    if (theme !== undefined) savePreference('theme', theme);
    redeem.run(token, cookieKind);
  }

  useEffect(() => {
    if (hasStarted.current) return;
    hasStarted.current = true;
    if (state === 'unused') startTransition(open);
    if (state === 'open') enter();
  });

  if (state === 'spent' || redeem.error?.code === 'unauthorized')
    return <PortalEnded what="link" />;
  if (!keepsCookies) return <NoCookies />;
  if (redeem.error === null) {
    return (
      <div role="status">
        <Intro title={t('signIn.portal.opening')} />
      </div>
    );
  }
  return (
    <>
      <Notice tone="danger">{redeem.error.message}</Notice>
      <Button pending={redeem.pending} onClick={open}>
        {t('frame.fault.retry')}
      </Button>
    </>
  );
}
