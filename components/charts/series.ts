export interface Series {
  /** Its name in the messages `activity.series`. */
  name:
    | 'delivered'
    | 'retried'
    | 'failed'
    | 'overQuota'
    | 'backlogFull'
    | 'averageMs'
    | 'slowestMs'
    | 'successRate'
    | 'medianDelayMs'
    | 'p95DelayMs';
  /** A class that sets the colour of text, which the marks take over. */
  colour: string;
}

export type Counts = Partial<Record<Series['name'], number | null>>;

export const attemptSeries: readonly Series[] = [
  { name: 'delivered', colour: 'text-chart-good' },
  { name: 'retried', colour: 'text-chart-warning' },
  { name: 'failed', colour: 'text-chart-bad' },
];

export const dropSeries: readonly Series[] = [
  { name: 'overQuota', colour: 'text-chart-warning' },
  { name: 'backlogFull', colour: 'text-chart-bad' },
];

export const timeSeries: readonly Series[] = [
  { name: 'averageMs', colour: 'text-accent' },
  { name: 'slowestMs', colour: 'text-accent/30' },
];

export const rateSeries: readonly Series[] = [{ name: 'successRate', colour: 'text-chart-good' }];

export const delaySeries: readonly Series[] = [
  { name: 'medianDelayMs', colour: 'text-accent-ink' },
  { name: 'p95DelayMs', colour: 'text-chart-warning' },
];

/** Where each series' part of a bar ends. Counts pile up; the slowest time includes the average. */
export function topsOf(counts: Counts, series: readonly Series[]): number[] {
  let top = 0;
  return series.map(({ name }) => {
    top = name === 'slowestMs' ? (counts[name] ?? 0) : top + (counts[name] ?? 0);
    return top;
  });
}

/** The top of the axis: a round number at or above the tallest bar, whose half is whole too. */
export function axisTop(bars: readonly Counts[], series: readonly Series[]): number {
  const tallest = Math.max(1, ...bars.flatMap((bar) => topsOf(bar, series)));
  const magnitude = 10 ** Math.floor(Math.log10(tallest));
  return Math.ceil(tallest / magnitude / 2) * 2 * magnitude;
}
