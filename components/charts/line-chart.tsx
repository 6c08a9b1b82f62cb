import type { ReactNode } from 'react';
import { Chart, type ChartProps } from './chart';
import { HEIGHT, Plot } from './plot';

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

/** Logarithmic, as one retry takes a thousand times as long as a usual delivery. */
export function durationScale(durations: readonly number[]): Scale {
  const bottom = Math.floor(Math.log10(Math.max(1, Math.min(100, ...durations))));
  const longest = Math.log10(Math.max(1000, ...durations));
  const half = Math.ceil((longest - bottom) / 2);
  return {
    ticks: [2, 1, 0].map((halves) => 10 ** (bottom + halves * half)),
    heightOf: (ms) => (Math.log10(Math.max(1, ms)) - bottom) / (2 * half),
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
