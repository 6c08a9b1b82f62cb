import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { RelativeTime, Time } from '@/components/ui/time';
import type { QueueHealth } from '@/lib/overview';
import { Figure, Figures } from '../_parts/figure';

/** A delivery stays due during its attempt, so a few seconds are normal. */
const ALARMING_DELAY_SECONDS = 60;

function inLargestUnit(seconds: number): [number, string] {
  if (seconds < 120) return [seconds, 'second'];
  return seconds < 7200 ? [seconds / 60, 'minute'] : [seconds / 3600, 'hour'];
}

export function QueueFigures(props: { queue: QueueHealth; organizations: number }): ReactNode {
  const t = useTranslations('overview');
  const format = useFormatter();
  const { oldestDueSeconds, workersAlive, workerSeenAt, sendsMail, unsentMails } = props.queue;
  const { networkDownSince } = props.queue;
  const [delay, unit] = inLargestUnit(oldestDueSeconds);
  const lastSeen =
    workerSeenAt === null
      ? t('neverSeen')
      : t.rich('lastSeen', { time: () => <RelativeTime value={workerSeenAt} /> });

  return (
    <>
      {workersAlive === 0 && (
        <Notice tone="danger" title={t('noWorker')}>
          {t('noWorkerHint', { command: 'postbode worker' })}
        </Notice>
      )}
      {networkDownSince !== null && (
        <Notice tone="danger" title={t('networkDown')}>
          {t.rich('networkDownHint', {
            time: () => <Time value={networkDownSince} format="minute" />,
          })}
        </Notice>
      )}
      {workersAlive > 0 && !sendsMail && (
        <Notice tone="warning" title={t('noMail')}>
          {t('noMailHint')}
        </Notice>
      )}
      <Figures>
        <Figure
          label={t('delay')}
          value={format.number(delay, { style: 'unit', unit, maximumFractionDigits: 0 })}
          hint={t('delayHint')}
          isAlarming={oldestDueSeconds > ALARMING_DELAY_SECONDS}
        />
        <Figure
          label={t('workers')}
          value={format.number(workersAlive)}
          hint={lastSeen}
          isAlarming={workersAlive === 0}
        />
        <Figure
          label={t('unsentMail')}
          value={format.number(unsentMails)}
          hint={t('unsentMailHint')}
        />
        <Figure
          label={t('organizations')}
          value={format.number(props.organizations)}
          hint={t('organizationsHint')}
        />
      </Figures>
    </>
  );
}
