'use client';

import { Languages } from 'lucide-react';
import { useLocale } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import type { Theme } from '@/lib/values/theme';
import { languageNames, PreferenceChoices } from './preference-choices';

export function PreferenceMenu({ theme }: { theme: Theme }): ReactNode {
  const trigger = (
    <Button variant="ghost" size="sm">
      <Languages />
      {languageNames[useLocale()]}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <PreferenceChoices theme={theme} />
    </Menu>
  );
}
