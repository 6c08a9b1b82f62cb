'use client';

import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction } from '@/components/data/use-action';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { KeyView } from '@/lib/identity';

type RevokeAction = (id: string) => Promise<ActionResult<void>>;

function RevokeDialog(props: {
  apiKey: KeyView;
  revoke: RevokeAction;
  onClose: () => void;
}): ReactNode {
  const t = useTranslations('keys');
  const revoke = useAction(props.revoke, { done: t('revoked'), onSuccess: props.onClose });
  return (
    <ConfirmDialog
      danger
      title={t('revokeTitle', { name: props.apiKey.name })}
      description={t('revokeText')}
      confirmLabel={t('revoke')}
      state={revoke}
      onConfirm={() => revoke.run(props.apiKey.id)}
      onClose={props.onClose}
    />
  );
}

interface KeyTableProps {
  keys: KeyView[];
  /** By product id. Left out where all keys are one organization's read keys. */
  productNames?: Record<string, string>;
  revoke: RevokeAction;
}

export function KeyTable({ keys, productNames, revoke }: KeyTableProps): ReactNode {
  const t = useTranslations();
  const [revoking, setRevoking] = useState<KeyView | null>(null);

  return (
    <>
      <Table
        label={t('keys.title')}
        rows={keys}
        rowKey={(key) => key.id}
        columns={[
          {
            header: t('keys.name'),
            className: 'wrap-anywhere md:w-2/5',
            cell: (key) => (
              <>
                <span className="font-medium">{key.name}</span>
                <span className="block font-mono text-xs text-muted">…{key.hint}</span>
              </>
            ),
          },
          productNames !== undefined && {
            header: t('keys.reach'),
            className: 'wrap-anywhere md:w-1/5',
            cell: (key) => (
              <>
                {productNames[key.productId] ?? key.productId}
                {key.organization && (
                  <span className="line-clamp-2 text-xs text-muted">
                    {t('keys.only', { name: key.organization.name })}
                  </span>
                )}
              </>
            ),
          },
          {
            header: t('keys.environment'),
            cell: (key) => <Badge>{t(`common.environment.${key.environment}`)}</Badge>,
          },
          productNames !== undefined && {
            header: t('keys.role'),
            cell: (key) => t(`keys.roles.${key.role}.name`),
          },
          {
            header: t('keys.created'),
            cell: (key) => <Time value={key.createdAt} format="date" />,
          },
          {
            header: t('common.actions'),
            actions: true,
            cell: (key) => (
              <Button variant="ghost" size="sm" onClick={() => setRevoking(key)}>
                {t('keys.revoke')}
                <span className="sr-only">{key.name}</span>
              </Button>
            ),
          },
        ]}
      />
      {revoking && (
        <RevokeDialog apiKey={revoking} revoke={revoke} onClose={() => setRevoking(null)} />
      )}
    </>
  );
}
