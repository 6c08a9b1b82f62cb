import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { RelativeTime, Time } from '@/components/ui/time';
import type { Overview } from '@/lib/overview';
import { Figure, Figures } from '../_parts/figure';
import { useFormats } from '@/components/charts/use-formats';
import { SECOND } from '@/lib/values/time';

/** A delivery stays due during its attempt, so a few seconds are normal. */
const ALARMING_DELAY_SECONDS = 60;

export function QueueFigures({ overview }: { overview: Overview }): ReactNode {
  const t = useTranslations('overview');
  const format = useFormatter();
  const { duration } = useFormats();
  const { queue, failing, paused } = overview;
  const { oldestDueSeconds, workersAlive, workerSeenAt, sendsMail, unsentMails } = queue;
  const { networkDownSince } = queue;
  const linkTo = (list: 'failing' | 'paused', text: ReactNode): ReactNode =>
    overview[list].total === 0 ? (
      text
    ) : (
      <a href={`#${list}`} className="link">
        {text}
      </a>
    );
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
          label={t('inTrouble')}
          value={format.number(failing.total + paused.total)}
          hint={t.rich('inTroubleHint', {
            failing: failing.total,
            paused: paused.total,
            toFailing: (text) => linkTo('failing', text),
            toPaused: (text) => linkTo('paused', text),
          })}
        />
        <Figure
          label={t('delay')}
          value={
            oldestDueSeconds < 1 ? t('noDelay') : duration(Math.round(oldestDueSeconds) * SECOND)
          }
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
      </Figures>
    </>
  );
}
