import type { ReactNode } from 'react';

const fills = {
  accent: 'fill-accent',
  success: 'fill-success',
  warning: 'fill-warning',
  danger: 'fill-danger',
};

interface MeterProps {
  label: string;
  value: number;
  max: number;
  tone?: keyof typeof fills;
  role?: 'meter' | 'progressbar';
}

/** Drawn in SVG, as the Content-Security-Policy forbids a width in a style attribute. */
export function Meter({
  label,
  value,
  max,
  tone = 'accent',
  role = 'meter',
}: MeterProps): ReactNode {
  const filled = Math.min(value, max);
  return (
    <div
      role={role}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={max}
      aria-valuenow={filled}
      className="h-2 overflow-hidden rounded-full bg-line"
    >
      <svg aria-hidden className="size-full">
        <rect
          width={`${max > 0 ? (100 * filled) / max : 0}%`}
          height="100%"
          className={fills[tone]}
        />
      </svg>
    </div>
  );
}
