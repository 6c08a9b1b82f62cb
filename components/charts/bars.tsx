import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import type { ActivityBar } from '@/lib/history';
import { axisTop, topsOf, type Series } from './series';

const HEIGHT = 100;
/** One failure among thousands of successes must still show. */
const MIN_HEIGHT = 2;
const GAP = 0.22;

function Bar(props: { bar: ActivityBar; series: readonly Series[]; scale: number }): ReactNode {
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

interface BarsProps {
  label: string;
  bars: readonly ActivityBar[];
  series: readonly Series[];
  className: string;
  /** Hears the index of the bar under the pointer. */
  onPoint?: (index: number | null) => void;
}

/** Stretches to its box, so it holds no text. Geometry is in attributes, as the CSP bars styles. */
export function Bars({ label, bars, series, className, onPoint }: BarsProps): ReactNode {
  const scale = HEIGHT / axisTop(bars, series);
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${bars.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={clsx('overflow-visible fill-current', className)}
      onPointerLeave={() => onPoint?.(null)}
    >
      {bars.map((bar, index) => (
        <g
          key={index}
          transform={`translate(${index})`}
          className="group"
          onPointerEnter={() => onPoint?.(index)}
        >
          <rect
            width={1}
            height={HEIGHT}
            className={clsx('fill-transparent', onPoint && 'group-hover:fill-ink/6')}
          />
          <Bar bar={bar} series={series} scale={scale} />
        </g>
      ))}
    </svg>
  );
}
