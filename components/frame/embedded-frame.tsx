'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { BrandLinks } from './brand-links';
import { NavTabs } from './nav-links';
import type { NavLink } from './nav-model';
import { SearchBox } from './search-box';

/** Inside the vendor's page, which has the logo and the account menu, only the tabs are ours. */
export function EmbeddedFrame(props: { links: NavLink[]; children: ReactNode }): ReactNode {
  const t = useTranslations('frame');
  return (
    <div className="mx-auto max-w-6xl px-4 sm:px-6">
      <div className="flex flex-wrap-reverse items-start justify-between gap-x-6 border-b">
        <NavTabs label={t('navigation')} links={props.links} />
        <div className="flex grow basis-80 justify-end gap-2 py-2">
          <SearchBox />
          <BrandLinks className="shrink-0" />
        </div>
      </div>
      <main className="flex flex-col gap-6 py-6">{props.children}</main>
    </div>
  );
}
