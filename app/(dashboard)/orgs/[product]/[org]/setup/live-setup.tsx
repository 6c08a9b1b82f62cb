'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { GET } from '@/app/api/reads/setup/route';
import { useRead } from '@/components/data/use-read';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { PageHeader } from '@/components/ui/page-header';
import { SECOND } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { EndpointView, EndpointWithSecret, Setup } from '@/lib/endpoints';
import { EndpointCard } from './_endpoint/endpoint-card';
import { rescueFocus } from './_endpoint/rescue-focus';
import { SecretDialog } from './_endpoint/secret-dialog';
import { AddDialog, GoneDialog } from './_form/endpoint-dialogs';
import { FirstVisit } from './first-visit';
import { PlanUse } from './plan-use';
import type { ProductOffer } from './product-offer';
import { SetupContext } from './setup-context';

interface LiveSetupProps {
  organization: OrganizationRef;
  product: ProductOffer;
  initial: Setup;
  /** The guide for whoever writes the receiver. */
  children: ReactNode;
}

export function LiveSetup({ organization, product, initial, children }: LiveSetupProps): ReactNode {
  const t = useTranslations('setup');
  const { data: setup, isError } = useRead<typeof GET>('/api/reads/setup', {
    query: { ...organization },
    initialData: initial,
    refetchInterval: 2 * SECOND,
  });
  const [isAdding, setAdding] = useState(false);
  const [added, setAdded] = useState<EndpointWithSecret | null>(null);
  const [inHand, setInHand] = useState<Pick<EndpointView, 'id' | 'origin'> | null>(null);
  const isGone = inHand !== null && !setup.endpoints.some(({ id }) => id === inHand.id);
  const hasEndpoints = setup.endpoints.length > 0;

  const addButton = setup.mayManage && (
    <Button variant="primary" onClick={() => setAdding(true)}>
      <Plus />
      {t('add')}
    </Button>
  );

  function closeSecret({ id }: EndpointWithSecret): void {
    setAdded(null);
    rescueFocus(id);
  }

  return (
    <SetupContext value={{ ...setup, organization, product, setInHand }}>
      <PageHeader
        title={t('title')}
        description={t('description', { product: product.name, plural: product.noun.plural })}
        badge={!setup.mayManage && <Badge>{t('readOnly')}</Badge>}
        actions={hasEndpoints && addButton}
      />
      {isError && <Notice tone="warning">{t('stale')}</Notice>}
      {!hasEndpoints && <FirstVisit addButton={addButton} />}
      <PlanUse />
      {setup.endpoints.map((endpoint) => (
        <EndpointCard key={endpoint.id} endpoint={endpoint} />
      ))}
      {children}
      {isAdding && <AddDialog onAdded={setAdded} onClose={() => setAdding(false)} />}
      {isGone && <GoneDialog origin={inHand.origin} onClose={() => setInHand(null)} />}
      {added && <SecretDialog isFirst endpoint={added} onClose={() => closeSecret(added)} />}
    </SetupContext>
  );
}
