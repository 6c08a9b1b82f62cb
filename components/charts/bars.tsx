import type { ReactNode } from 'react';
import type { MarksProps } from './chart';
import { HEIGHT, Plot } from './plot';
import { axisTop, topsOf, type Counts, type Series } from './series';

/** One failure among thousands of successes must still show. */
const MIN_HEIGHT = 2;
const GAP = 0.22;

function Bar(props: { bar: Counts; series: readonly Series[]; scale: number }): ReactNode {
  const tops = topsOf(props.bar, props.series);
  const parts: ReactNode[] = [];
  let y = HEIGHT;
  for (const [index, { name, colour }] of props.series.entries()) {
    const size = (tops[index] ?? 0) - (tops[index - 1] ?? 0);
    if (size <= 0) continue;
    const height = Math.max(size * props.scale, MIN_HEIGHT);
    y -= height;
    parts.push(
      <rect key={name} x={GAP / 2} y={y} width={1 - GAP} height={height} className={colour} />,
    );
  }
  return parts;
}

interface BarsProps extends MarksProps {
  bars: readonly Counts[];
  series: readonly Series[];
}

export function Bars({ bars, series, ...marks }: BarsProps): ReactNode {
  const scale = HEIGHT / axisTop(bars, series);
  return (
    <Plot {...marks} periods={bars.length}>
      {bars.map((bar, index) => (
        <g key={index} transform={`translate(${index})`}>
          <Bar bar={bar} series={series} scale={scale} />
        </g>
      ))}
    </Plot>
  );
}
