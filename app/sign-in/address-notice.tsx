'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Code } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import { useHydrated } from '@/components/ui/use-hydrated';

/**
 * Forms are refused from any origin but PUBLIC_URL's. Only the browser knows where it is, as a
 * proxy may rewrite the Host header.
 */
export function AddressNotice({ publicUrl }: { publicUrl: string }): ReactNode {
  const t = useTranslations('signIn.wrongAddress');
  const isHydrated = useHydrated();
  const { origin } = new URL(publicUrl);
  if (!isHydrated || window.location.origin === origin) return null;

  const { pathname, search, hash } = window.location;
  return (
    <Notice tone="warning" title={t('title')}>
      {t.rich('text', {
        url: origin,
        code: (text) => <Code>{text}</Code>,
        link: (text) => (
          <a href={origin + pathname + search + hash} className="font-medium underline">
            {text}
          </a>
        ),
      })}
    </Notice>
  );
}
