import { History, Pause, Pencil, Repeat, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import type { EndpointProps } from './dialog-state';
import { SendTest } from './send-test';

export function EndpointActions({ endpoint, open }: EndpointProps): ReactNode {
  const t = useTranslations();

  return (
    <div className="flex flex-wrap items-center gap-2">
      <SendTest endpoint={endpoint} />
      <Button size="sm" onClick={() => open({ kind: 'edit' })}>
        <Pencil />
        {t('setup.endpoint.edit')}
      </Button>
      <Menu label={t('common.actionsFor', { name: endpoint.origin })}>
        {endpoint.status !== 'paused' && (
          <>
            <MenuItem onSelect={() => open({ kind: 'recover' })}>
              <History />
              {t('setup.recover.action')}
            </MenuItem>
            <MenuItem onSelect={() => open({ kind: 'replay' })}>
              <Repeat />
              {t('operations.replay.confirm')}…
            </MenuItem>
            <MenuItem onSelect={() => open({ kind: 'pause' })}>
              <Pause />
              {t('setup.pause.confirm')}
            </MenuItem>
            <MenuSeparator />
          </>
        )}
        <MenuItem danger onSelect={() => open({ kind: 'delete' })}>
          <Trash2 />
          {t('setup.delete.confirm')}
        </MenuItem>
      </Menu>
    </div>
  );
}
