import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { PollCommands } from '@/components/polling/poll-guide';
import { CodeBlock } from '@/components/ui/code-block';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { destinationOf } from '@/lib/destinations/browser';
import type { EndpointWithSecret } from '@/lib/endpoints';
import { EndpointLine } from './endpoint-line';
import { OldestSigns } from './oldest-signs';

interface SecretDialogProps {
  endpoint: EndpointWithSecret;
  /** The secret of a new endpoint, which replaces none. */
  isFirst?: boolean;
  onClose: () => void;
}

export function SecretDialog({ endpoint, isFirst = false, onClose }: SecretDialogProps): ReactNode {
  const t = useTranslations();
  const { format, secret, oldSecretsExpireAt } = endpoint;
  const overlapEnd = oldSecretsExpireAt.at(-1);

  function nextStep(): ReactNode {
    if (isFirst) return t('setup.secret.thenTest');
    if (overlapEnd === undefined) return t('setup.secret.oldEnded');
    const times = (): ReactNode => <Time value={overlapEnd} format="minute" />;
    return (
      <>
        {t.rich('setup.secret.overlap', { count: 1, times })} <OldestSigns />
      </>
    );
  }

  return (
    <Dialog
      wide
      title={t(isFirst ? 'setup.secret.addedTitle' : 'setup.secret.rotatedTitle')}
      description={<EndpointLine endpoint={endpoint} />}
      onClose={onClose}
    >
      <div className="flex flex-col gap-4">
        {!destinationOf(format).isChat ? (
          <Notice tone="warning" title={t('setup.secret.once')}>
            {t('setup.secret.keep')}
          </Notice>
        ) : (
          <Notice title={t('setup.secret.once')}>
            {t('setup.secret.chat', { service: t(`setup.format.${format}`) })}
          </Notice>
        )}
        <CodeBlock wrap label={t('setup.secret.label')} code={secret} />
        {endpoint.pollUrl !== null && <PollCommands url={endpoint.pollUrl} secret={secret} />}
        <p className="text-muted">{nextStep()}</p>
        <DialogDone onClose={onClose} />
      </div>
    </Dialog>
  );
}
