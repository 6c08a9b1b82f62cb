'use client';

import { LogOut } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction } from '@/components/data/use-action';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import type { Theme } from '@/lib/values/theme';
import { PreferenceChoices } from './preference-choices';

interface AccountMenuProps {
  email: string;
  /** A staff role, or that this is a portal session. */
  standing: string | null;
  theme: Theme;
  signOut: () => Promise<ActionResult<void>>;
}

export function AccountMenu({ email, standing, theme, signOut }: AccountMenuProps): ReactNode {
  const t = useTranslations('frame');
  // A full page load, so that nothing of this person stays in the browser's memory.
  const leave = useAction(signOut, {
    onSuccess: () => window.location.replace('/sign-in'),
    toastError: true,
    refresh: false,
  });

  const trigger = (
    <button
      type="button"
      aria-label={t('account')}
      className="size-8 shrink-0 rounded-full border bg-subtle text-xs font-semibold uppercase hover:border-line-strong"
    >
      {[...email][0]}
    </button>
  );

  return (
    <Menu trigger={trigger}>
      <div className="px-2.5 py-1.5">
        <p className="font-medium wrap-anywhere">{email}</p>
        {standing !== null && <p className="text-xs text-muted">{standing}</p>}
      </div>
      <MenuSeparator />
      <PreferenceChoices theme={theme} />
      <MenuSeparator />
      <MenuItem onSelect={() => leave.run()}>
        <LogOut />
        {t('signOut')}
      </MenuItem>
    </Menu>
  );
}
