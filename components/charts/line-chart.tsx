import type { ReactNode } from 'react';
import { Chart, type ChartProps } from './chart';
import { HEIGHT, Plot } from './plot';
import { DAY, HOUR, MINUTE, SECOND } from '@/lib/values/time';

export interface Scale {
  /** The values at the top, the middle and the bottom. */
  ticks: readonly number[];
  /** From 0 at the bottom to 1 at the top. */
  heightOf: (value: number) => number;
}

/** A rate near 100% gets a shorter axis, on which a small dip shows. */
export function rateScale(rates: readonly number[]): Scale {
  const lowest = Math.min(1, ...rates);
  const bottom = [0.9, 0.8, 0.6].find((each) => each <= lowest) ?? 0;
  return {
    ticks: [1, (1 + bottom) / 2, bottom],
    heightOf: (rate) => (rate - bottom) / (1 - bottom),
  };
}

/** Round durations, each some six to ten times the one before. */
const rungs = [
  1,
  10,
  100,
  SECOND,
  10 * SECOND,
  MINUTE,
  10 * MINUTE,
  HOUR,
  6 * HOUR,
  2 * DAY,
  14 * DAY,
  90 * DAY,
];

/** Where a duration lies among the rungs, as an index with a fraction. */
function rungOf(ms: number): number {
  const below = Math.max(
    0,
    rungs.findLastIndex((rung) => rung <= ms),
  );
  const [low = 1, high = Infinity] = rungs.slice(below);
  return below + Math.log(Math.max(ms, low) / low) / Math.log(high / low);
}

/** Nearly logarithmic, as one retry takes a thousand times as long as a usual delivery. */
export function durationScale(durations: readonly number[]): Scale {
  const lowest = Math.floor(rungOf(Math.min(100, ...durations)));
  const half = Math.ceil((rungOf(Math.max(SECOND, ...durations)) - lowest) / 2);
  const bottom = Math.max(0, Math.min(lowest, rungs.length - 1 - 2 * half));
  return {
    ticks: [2, 1, 0].map((halves) => rungs[bottom + halves * half] ?? 365 * DAY),
    heightOf: (ms) => (rungOf(ms) - bottom) / (2 * half),
  };
}

/** A period without a value leaves a gap. One that stands alone shows as a dot, by its round ends. */
function pathOf(values: readonly (number | null)[], scale: Scale): string {
  const steps = values.map((value, index) => {
    if (value === null) return '';
    const point = `${index + 0.5} ${(HEIGHT * (1 - scale.heightOf(value))).toFixed(1)}`;
    return (values[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  return steps.join('');
}

interface LineChartProps extends ChartProps {
  scaleOf: (values: readonly number[]) => Scale;
  formatValue: (value: number) => string;
}

export function LineChart({ scaleOf, ...props }: LineChartProps): ReactNode {
  const { data, series, formatValue } = props;
  const lines = series.map(({ name }) => data.bars.map((bar) => bar[name] ?? null));
  const values = lines.flat().filter((value) => value !== null);
  const scale = scaleOf(values);

  return (
    <Chart {...props} axis={scale.ticks.map(formatValue)} isEmpty={values.length === 0}>
      {(marks) => (
        <Plot {...marks} periods={data.bars.length}>
          {series.map(({ name, colour }, index) => {
            const line = pathOf(lines[index] ?? [], scale);
            const dots = line.replace(/L([\d. -]+)/g, 'M$1h0');
            return (
              <g
                key={name}
                className={colour}
                fill="none"
                stroke="currentColor"
                strokeLinecap="round"
                strokeLinejoin="round"
              >
                <path d={line} strokeWidth={1.75} vectorEffect="non-scaling-stroke" />
                <path d={dots} strokeWidth={4} vectorEffect="non-scaling-stroke" />
              </g>
            );
          })}
        </Plot>
      )}
    </Chart>
  );
}
