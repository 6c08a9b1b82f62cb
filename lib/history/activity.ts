// An endpoint's hourly counts, added up into the bars of a chart.
import { addMs, DAY, floorTo, HOUR, MINUTE } from '@/lib/values/time';

export const activityRanges = ['day', 'week', 'month'] as const;
export type ActivityRange = (typeof activityRanges)[number];

/** The counts of all endpoints together are also kept by the minute. */
export const chartRanges = ['hour', ...activityRanges] as const;
export type ChartRange = (typeof chartRanges)[number];

/** What is still unsent is counted row by row, so the count stops just past this. */
export const MAX_UNSENT = 10_000;

const shapes: Record<ChartRange, { spanMs: number; bars: number }> = {
  hour: { spanMs: MINUTE, bars: 60 },
  day: { spanMs: HOUR, bars: 24 },
  week: { spanMs: 6 * HOUR, bars: 28 },
  month: { spanMs: DAY, bars: 30 },
};

export interface HourOfAttempts {
  hour: Date;
  attempts: number;
  delivered: number;
  failed: number;
  totalMs: bigint;
  slowestMs: number;
}

export interface HourOfDrops {
  hour: Date;
  overQuota: number;
  backlogFull: number;
}

export interface ActivityCounts {
  attempts: number;
  delivered: number;
  /** Attempts that failed while their delivery had another ahead. */
  retried: number;
  /** Deliveries that failed their last attempt. */
  failed: number;
  /** Events, where the counts above are of POSTs. */
  overQuota: number;
  backlogFull: number;
  /** The share of attempts that succeeded. This and the times are null without attempts. */
  successRate: number | null;
  averageMs: number | null;
  slowestMs: number | null;
}

export interface Period {
  from: Date;
  to: Date;
}

export interface ActivityBar extends Period, ActivityCounts {}

export interface Activity {
  range: ActivityRange;
  /** Oldest first. The last is still filling. */
  bars: ActivityBar[];
  total: ActivityCounts;
}

function sum<Item>(items: readonly Item[], countOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + countOf(item), 0);
}

function addUp(hours: readonly HourOfAttempts[], drops: readonly HourOfDrops[]): ActivityCounts {
  const attempts = sum(hours, (hour) => hour.attempts);
  const delivered = sum(hours, (hour) => hour.delivered);
  const failed = sum(hours, (hour) => hour.failed);
  const totalMs = sum(hours, (hour) => Number(hour.totalMs));
  return {
    attempts,
    delivered,
    retried: attempts - delivered - failed,
    failed,
    overQuota: sum(drops, (hour) => hour.overQuota),
    backlogFull: sum(drops, (hour) => hour.backlogFull),
    successRate: attempts === 0 ? null : delivered / attempts,
    averageMs: attempts === 0 ? null : Math.round(totalMs / attempts),
    slowestMs: attempts === 0 ? null : Math.max(...hours.map((hour) => hour.slowestMs)),
  };
}

export function activityStart(range: ChartRange, now: Date): Date {
  const { spanMs, bars } = shapes[range];
  return addMs(floorTo(now, spanMs), -(bars - 1) * spanMs);
}

/** Oldest first. The last has `now` in it. */
export function periodsOf(range: ChartRange, now: Date): Period[] {
  const { spanMs, bars: length } = shapes[range];
  return Array.from({ length }, (_, index) => {
    const from = addMs(activityStart(range, now), index * spanMs);
    return { from, to: addMs(from, spanMs) };
  });
}

/** `hours` and `drops` are those from `activityStart` on. */
export function toActivity(
  range: ActivityRange,
  now: Date,
  hours: readonly HourOfAttempts[],
  drops: readonly HourOfDrops[],
): Activity {
  const bars = periodsOf(range, now).map(({ from, to }) => {
    const isWithin = ({ hour }: { hour: Date }): boolean => hour >= from && hour < to;
    return { from, to, ...addUp(hours.filter(isWithin), drops.filter(isWithin)) };
  });
  return { range, bars, total: addUp(hours, drops) };
}
