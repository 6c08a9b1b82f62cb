import { Play } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import type { Overview } from '@/lib/overview';
import type { ProductWords } from '../_parts/product-words';
import { ResumeDialog, type ResumeChoice } from './resume-dialog';
import { TroubledEndpoints } from './trouble';

interface PausedEndpointsProps {
  overview: Overview;
  products: readonly ProductWords[];
}

/** An owner who paused by hand had a reason, so such an endpoint is resumed only if it is ticked. */
export function PausedEndpoints({ overview, products }: PausedEndpointsProps): ReactNode {
  const t = useTranslations('overview.resume');
  const { paused, pausedByFailures, mayResume } = overview;
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const [choice, setChoice] = useState<ResumeChoice | null>(null);
  const table = { kind: 'paused', listing: paused, products } as const;
  if (!mayResume) return <TroubledEndpoints {...table} />;

  // What has left the page, as when someone else has resumed it, is no longer selected.
  const shown = paused.items.map(({ id }) => id);
  const ids = shown.filter((id) => ticked.includes(id));
  const isAllTicked = ids.length === shown.length;

  function close(): void {
    setChoice(null);
    setTicked([]);
  }

  const actions = (
    <>
      <Button size="sm" variant="ghost" onClick={() => setTicked(isAllTicked ? [] : shown)}>
        {t(isAllTicked ? 'selectNone' : 'selectPage')}
      </Button>
      {ids.length === 0 && pausedByFailures > 0 ? (
        <Button size="sm" onClick={() => setChoice({ count: pausedByFailures })}>
          <Play />
          {t('all', { count: pausedByFailures })}
        </Button>
      ) : (
        <Button
          size="sm"
          disabled={ids.length === 0}
          onClick={() => setChoice({ count: ids.length, ids })}
        >
          <Play />
          {t('selected', { count: ids.length })}
        </Button>
      )}
    </>
  );

  return (
    <>
      <TroubledEndpoints
        {...table}
        actions={actions}
        selector={({ id, organization, origin }) => (
          <input
            type="checkbox"
            aria-label={t('select', { organization: organization.name, origin })}
            className="relative z-10 mt-0.5 size-4 shrink-0 cursor-pointer accent-accent before:absolute before:-inset-3"
            checked={ids.includes(id)}
            onChange={({ target }) =>
              setTicked(target.checked ? [...ids, id] : ids.filter((each) => each !== id))
            }
          />
        )}
      />
      {choice && <ResumeDialog choice={choice} onClose={close} />}
    </>
  );
}
