'use client';

import { useState, type ReactNode } from 'react';
import { Input } from '@/components/ui/field';
import { useHydrated } from '@/components/ui/use-hydrated';
import { addMs, MINUTE } from '@/lib/values/time';

/** As a datetime-local input takes it: the wall clock of the browser's zone. */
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

export function TimeFilter({ value, onChange }: TimeFilterProps): ReactNode {
  const hydrated = useHydrated();
  const [unfinished, setUnfinished] = useState<string | null>(null);

  return (
    <Input
      type="datetime-local"
      min="2000-01-01T00:00"
      max="2999-12-31T23:59"
      value={unfinished ?? (hydrated ? toWallClock(value) : '')}
      onBlur={() => setUnfinished(null)}
      onChange={({ target }) => {
        setUnfinished(target.validity.valid ? null : target.value);
        if (target.validity.valid) onChange(target.value && new Date(target.value).toISOString());
      }}
    />
  );
}
