import { KeyRound } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { PollGuide } from '@/components/polling/poll-guide';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card, CardBody } from '@/components/ui/card';
import { StatusBadge } from '@/components/ui/status-badge';
import { activityPath, historyPath } from '@/lib/values/paths';
import type { SetupEndpoint } from '@/lib/endpoints';
import { useSetup } from '../setup-context';
import { EndpointActions } from './endpoint-actions';
import { EndpointDialog, useEndpointDialog } from './endpoint-dialog';
import { EndpointFacts } from './endpoint-facts';
import { EndpointNotes } from './endpoint-notes';
import { EndpointNotices } from './endpoint-notices';
import { CertificateNotice } from '@/components/receiver-security/security-facts';

export function EndpointCard({ endpoint }: { endpoint: SetupEndpoint }): ReactNode {
  const t = useTranslations();
  const { organization, product, mayManage } = useSetup();
  const [dialog, open] = useEndpointDialog(endpoint.id);
  const { id, url, pollUrl, origin, environment, format } = endpoint;
  const history = `${historyPath('deliveries', organization)}&endpoint=${id}`;

  return (
    <Card
      id={id}
      tabIndex={-1}
      aria-labelledby={`${id}-url`}
      className="overflow-visible target:border-accent-ink"
    >
      <CardBody className="flex flex-col gap-4">
        <div className="flex flex-wrap items-start gap-x-4 gap-y-3">
          <div className="min-w-0 grow basis-72">
            <h2 id={`${id}-url`} title={url} className="line-clamp-2 text-base break-all">
              <span className="font-semibold">
                {pollUrl === null ? origin : t('polling.title')}
              </span>
              <span className="text-muted">{url.slice(origin.length)}</span>
            </h2>
            <div className="mt-1.5 flex flex-wrap items-center gap-1.5">
              <StatusBadge status={endpoint.status} />
              {product.environments.length > 1 && (
                <Badge tone={environment === 'test' ? 'accent' : 'neutral'}>
                  {t(`common.environment.${environment}`)}
                </Badge>
              )}
              <Badge>{t(`setup.format.${format}`)}</Badge>
              <span className="font-mono text-xs text-muted select-all sm:ml-1">{id}</span>
            </div>
            <EndpointNotes endpoint={endpoint} />
          </div>
          {mayManage && <EndpointActions endpoint={endpoint} open={open} />}
        </div>
        <EndpointNotices endpoint={endpoint} open={open} />
        <CertificateNotice endpoint={endpoint} />
        <EndpointFacts endpoint={endpoint} />
        {pollUrl !== null && <PollGuide url={pollUrl} polledAt={endpoint.polledAt} />}
      </CardBody>
      <div className="flex min-h-11 flex-wrap items-center gap-x-5 gap-y-1 border-t px-4 py-1.5 text-[0.8125rem] sm:px-5">
        <Link href={history} prefetch={false} className="link">
          {t('setup.endpoint.history')}
        </Link>
        <Link href={activityPath(id)} prefetch={false} className="link mr-auto">
          {t('setup.endpoint.activity')}
        </Link>
        {mayManage && (
          <Button
            variant="ghost"
            size="sm"
            className="-mx-2.5"
            onClick={() => open({ kind: 'rotate' })}
          >
            <KeyRound />
            {t('setup.rotate.action')}
          </Button>
        )}
      </div>
      {mayManage && dialog && <EndpointDialog endpoint={endpoint} dialog={dialog} open={open} />}
    </Card>
  );
}
