'use client';

import { useNow, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import type { EndpointView } from '@/lib/endpoints';
import { CERTIFICATE_WARNING_MS } from '@/lib/endpoints/browser';
import { MINUTE } from '@/lib/values/time';

export function SecurityFacts(props: { endpoint: EndpointView; className: string }): ReactNode {
  const t = useTranslations('security.facts');
  const { clientCertificate: certificate, oauth2 } = props.endpoint;
  return (
    <>
      {certificate && (
        <p className={props.className}>
          {t.rich('certificate', {
            time: () => <Time value={certificate.expiresAt} format="date" />,
          })}
        </p>
      )}
      {oauth2 && (
        <p className={`${props.className} wrap-anywhere`}>
          {t('oauth2', { origin: oauth2.tokenOrigin })}
        </p>
      )}
    </>
  );
}

export function CertificateNotice({ endpoint }: { endpoint: EndpointView }): ReactNode {
  const t = useTranslations('security.notice');
  const now = useNow({ updateInterval: MINUTE });
  const expiresAt = endpoint.clientCertificate?.expiresAt;
  if (!expiresAt || expiresAt.getTime() - now.getTime() > CERTIFICATE_WARNING_MS) return null;

  const hasExpired = expiresAt <= now;
  return (
    <Notice tone={hasExpired ? 'danger' : 'warning'}>
      {t.rich(hasExpired ? 'expired' : 'expiring', {
        time: () => <Time value={expiresAt} format="minute" />,
      })}
    </Notice>
  );
}

export function EgressAddresses({ addresses }: { addresses: readonly string[] }): ReactNode {
  const t = useTranslations('security.egress');
  if (addresses.length === 0) return null;
  return (
    <Card>
      <CardHeader title={t('title')} description={t('text')} />
      <CardBody>
        <CodeBlock label={t('label')} code={addresses.join('\n')} />
      </CardBody>
    </Card>
  );
}
