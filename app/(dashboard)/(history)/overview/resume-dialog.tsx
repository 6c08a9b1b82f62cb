import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction } from '@/components/data/use-action';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import { Meter } from '@/components/ui/meter';
import type { ResumeResult } from '@/lib/endpoints';
import { listPausedAction, resumeManyAction } from './actions';

/** Each request then takes a moment, so no proxy gives up on it and progress can be shown. */
const IDS_PER_REQUEST = 50;

export interface ResumeChoice {
  count: number;
  /** Without them, it is all that failures have paused, on every page. */
  ids?: string[];
}

function Results({
  results,
  onClose,
}: {
  results: ResumeResult[];
  onClose: () => void;
}): ReactNode {
  const t = useTranslations('overview.resume');
  const refused = results.filter((result) => 'error' in result).length;
  const resumed = results.filter((result) => 'resumed' in result && result.resumed).length;
  const already = results.length - refused - resumed;
  return (
    <Dialog title={t('resumed', { count: resumed })} onClose={onClose}>
      <div className="space-y-2 pb-2">
        {already > 0 && <p>{t('already', { count: already })}</p>}
        {refused > 0 && <p>{t('refused', { count: refused })}</p>}
        <p className="text-muted">{t('missed')}</p>
      </div>
      <DialogDone onClose={onClose} />
    </Dialog>
  );
}

export function ResumeDialog({
  choice,
  onClose,
}: {
  choice: ResumeChoice;
  onClose: () => void;
}): ReactNode {
  const t = useTranslations('overview.resume');
  const [done, setDone] = useState(0);

  async function resumeInSteps(): Promise<ActionResult<ResumeResult[]>> {
    const ids = choice.ids ? { ok: true as const, data: choice.ids } : await listPausedAction();
    if (!ids.ok) return ids;
    const results: ResumeResult[] = [];
    for (let start = 0; start < ids.data.length; start += IDS_PER_REQUEST) {
      const step = await resumeManyAction(ids.data.slice(start, start + IDS_PER_REQUEST));
      if (!step.ok) return step;
      results.push(...step.data);
      setDone(results.length);
    }
    return { ok: true, data: results };
  }
  const resume = useAction(resumeInSteps);

  if (resume.data) return <Results results={resume.data} onClose={onClose} />;
  return (
    <ConfirmDialog
      title={t('title', { count: choice.count })}
      description={t(choice.ids ? 'selectedHint' : 'allHint')}
      confirmLabel={t('confirm')}
      state={resume}
      onConfirm={() => resume.run()}
      onClose={onClose}
    >
      {resume.pending && (
        <Meter role="progressbar" label={t('progress')} value={done} max={choice.count} />
      )}
    </ConfirmDialog>
  );
}
