'use client';

import { useFormatter, useNow, useTranslations, type DateTimeFormatOptions } from 'next-intl';
import type { ReactNode } from 'react';
import { SECOND } from '@/lib/values/time';
import { useHydrated } from './use-hydrated';
import { useViewerZone } from './use-viewer-zone';

const day = { day: 'numeric', month: 'short' } as const;
const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;

const formats = {
  day,
  date: { ...day, year: 'numeric' },
  time: clock,
  minute: { ...day, ...clock },
  second: { ...day, ...clock, second: '2-digit' },
  full: { ...day, year: 'numeric', ...clock, second: '2-digit', timeZoneName: 'short' },
} satisfies Record<string, DateTimeFormatOptions>;

function utcText(value: Date): string {
  return value.toISOString().replace('T', ' ').replace('Z', ' UTC');
}

function TimeText({ value, children }: { value: Date; children: string }): ReactNode {
  // Node and the browser may spell a time differently, so the server's text is replaced, not compared.
  const hydrated = useHydrated();
  return (
    <time
      key={String(hydrated)}
      dateTime={value.toISOString()}
      title={utcText(value)}
      className="relative whitespace-nowrap tabular-nums"
      suppressHydrationWarning
    >
      {children}
    </time>
  );
}

interface TimeProps {
  value: Date;
  format?: keyof typeof formats;
  /** Also writes out the UTC time, which otherwise shows on hovering. */
  withUtc?: boolean;
}

/** A moment in the viewer's time zone. */
export function Time({ value, format = 'second', withUtc = false }: TimeProps): ReactNode {
  const text = useFormatter().dateTime(value, { ...formats[format], timeZone: useViewerZone() });
  return (
    <>
      <TimeText value={value}>{text}</TimeText>
      {withUtc && <span className="block text-xs text-muted tabular-nums">{utcText(value)}</span>}
    </>
  );
}

/** "3 minutes ago" or "in 20 seconds", kept up to date. */
export function RelativeTime({ value }: { value: Date }): ReactNode {
  const now = useNow({ updateInterval: SECOND });
  return <TimeText value={value}>{useFormatter().relativeTime(value, now)}</TimeText>;
}

/** "in 20 seconds", and "now" from then on, as what is due cannot be in the past. */
export function DueTime({ value }: { value: Date }): ReactNode {
  const t = useTranslations('common');
  const format = useFormatter();
  const now = useNow({ updateInterval: SECOND });
  return (
    <TimeText value={value}>{value > now ? format.relativeTime(value, now) : t('now')}</TimeText>
  );
}
