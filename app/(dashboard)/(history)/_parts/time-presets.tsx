import { ChevronDown, Clock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { addMs, DAY, floorTo, HOUR, MINUTE } from '@/lib/values/time';
import type { ListQuery } from './load-list';

function last(ms: number): () => { from: Date } {
  return () => ({ from: floorTo(addMs(new Date(), -ms), MINUTE) });
}

/** In the browser's zone, where a day need not have 24 hours. */
function midnight(daysAgo: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
}

const presets = {
  quarter: last(15 * MINUTE),
  hour: last(HOUR),
  day: last(DAY),
  week: last(7 * DAY),
  today: () => ({ from: midnight(0) }),
  yesterday: () => ({ from: midnight(1), to: midnight(0) }),
};

interface TimePresetsProps {
  onChange: (changes: ListQuery) => void;
  /** Asks for the fields of the times, which a phone hides until they are needed. */
  onCustom: () => void;
}

/** A preset fills in fixed times, so that a pasted link shows the same tomorrow. */
export function TimePresets({ onChange, onCustom }: TimePresetsProps): ReactNode {
  const t = useTranslations('history.presets');

  function choose({ from, to }: { from?: Date; to?: Date }): void {
    onChange({ from: from?.toISOString() ?? '', to: to?.toISOString() ?? '' });
  }

  const trigger = (
    <Button>
      <Clock className="text-muted" />
      {t('label')}
      <ChevronDown className="text-muted" />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {Object.entries(presets).map(([name, rangeOf]) => (
        <MenuItem key={name} onSelect={() => choose(rangeOf())}>
          {t(name as keyof typeof presets)}
        </MenuItem>
      ))}
      <MenuSeparator />
      <div className="sm:hidden">
        <MenuItem onSelect={onCustom}>{t('custom')}</MenuItem>
      </div>
      <MenuItem onSelect={() => choose({})}>{t('any')}</MenuItem>
    </Menu>
  );
}
