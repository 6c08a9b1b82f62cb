'use client';

import { ChevronsUpDown } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { Menu, MenuChoices } from '@/components/ui/menu';
import { organizationPath } from '@/lib/values/paths';
import type { NavOrganization } from './nav-model';

function OrganizationName({ organization }: { organization: NavOrganization }): ReactNode {
  return (
    <span className="min-w-0 grow text-left" title={organization.name}>
      <span className="block truncate font-medium">{organization.name}</span>
      <span className="block truncate text-xs text-muted">{organization.productName}</span>
    </span>
  );
}

interface SwitcherProps {
  current: NavOrganization;
  organizations: NavOrganization[];
}

const boxClass = 'flex w-full items-center gap-2 rounded-lg border px-2.5 py-2';

export function OrganizationSwitcher({ current, organizations }: SwitcherProps): ReactNode {
  const t = useTranslations('frame');
  const router = useRouter();

  if (organizations.length === 1) {
    return (
      <div className={boxClass}>
        <OrganizationName organization={current} />
      </div>
    );
  }

  const trigger = (
    <button type="button" className={`${boxClass} hover:bg-subtle`}>
      <span className="sr-only">{t('switchOrganization')}</span>
      <OrganizationName organization={current} />
      <ChevronsUpDown className="text-muted" />
    </button>
  );

  return (
    <Menu trigger={trigger} align="start">
      <MenuChoices
        label={t('switchOrganization')}
        value={organizationPath(current, 'setup')}
        choices={organizations.map((organization) => ({
          value: organizationPath(organization, 'setup'),
          label: <OrganizationName organization={organization} />,
        }))}
        onChange={(path) => router.push(path)}
      />
    </Menu>
  );
}
