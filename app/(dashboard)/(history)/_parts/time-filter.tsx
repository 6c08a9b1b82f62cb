'use client';

import { useTranslations } from 'next-intl';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Input } from '@/components/ui/field';
import { useHydrated } from '@/components/ui/use-hydrated';
import { addMs, MINUTE } from '@/lib/values/time';

/** The wall clock of the browser's zone, as in `2027-01-01T09:00`. */
function toWallClock(iso: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return '';
  return addMs(time, -time.getTimezoneOffset() * MINUTE)
    .toISOString()
    .slice(0, 16);
}

interface TimeFilterProps {
  /** In the URL a time has its offset, so that a pasted link means the same to everyone. */
  value: string;
  onChange: (value: string) => void;
}

/** For inside a Field. Two inputs, as a single `datetime-local` has no value at all until its time is filled in. */
export function TimeFilter({ value, onChange }: TimeFilterProps): ReactNode {
  const t = useTranslations('history.fields');
  const hydrated = useHydrated();
  const [typed, setTyped] = useState<{ date?: string; time?: string }>({});
  const [savedDate = '', savedTime = ''] = hydrated ? toWallClock(value).split('T') : [];
  const shown = { date: savedDate, time: savedTime, ...typed };

  function inputProps(part: 'date' | 'time'): ComponentProps<'input'> {
    return {
      type: part,
      value: shown[part],
      onBlur: () => setTyped({}),
      onChange({ target }) {
        setTyped({ [part]: target.value });
        if (!target.validity.valid) return;
        const date = part === 'date' ? target.value : shown.date;
        const time = part === 'time' ? target.value : shown.time;
        onChange(date && new Date(`${date}T${time || '00:00'}`).toISOString());
      },
    };
  }

  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-1.5">
      <Input {...inputProps('date')} min="2000-01-01" max="2999-12-31" />
      <Input
        {...inputProps('time')}
        id={undefined}
        name={undefined}
        aria-label={t('time')}
        disabled={savedDate === ''}
      />
    </div>
  );
}
