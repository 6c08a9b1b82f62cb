'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { BrandLinks } from './brand-links';
import { Logo } from './logo';
import { NavLinks } from './nav-links';
import type { Navigation, NavOrganization } from './nav-model';
import { OrganizationSwitcher } from './organization-switcher';

interface SidebarProps {
  navigation: Navigation;
  current: NavOrganization | undefined;
}

export function Sidebar({ navigation, current }: SidebarProps): ReactNode {
  const t = useTranslations('frame');
  const { staffLinks, organizations } = navigation;

  return (
    <nav aria-label={t('navigation')} className="flex flex-col gap-3 px-3 pb-4">
      <div className="flex h-14 items-center px-1.5">
        <Link href="/" prefetch={false} className="flex min-w-0 rounded-lg">
          <Logo />
        </Link>
      </div>
      {staffLinks.length > 0 && <NavLinks links={staffLinks} />}
      {current && (
        <>
          <OrganizationSwitcher current={current} organizations={organizations} />
          <NavLinks links={current.links} />
        </>
      )}
      <BrandLinks className="flex-col border-t pt-3" />
    </nav>
  );
}
