import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import type { MarksProps } from './chart';

/** A period is one unit wide, and the plot this many high. */
export const HEIGHT = 100;

/** Stretches to its box, so it holds no text. Geometry is in attributes, as the CSP bars styles. */
export function Plot({
  label,
  className,
  onPoint,
  periods,
  children,
}: MarksProps & { periods: number; children: ReactNode }): ReactNode {
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${periods} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={clsx('overflow-visible fill-current', className)}
      onPointerLeave={({ pointerType }) => pointerType !== 'touch' && onPoint?.(null)}
    >
      {children}
      {onPoint &&
        Array.from({ length: periods }, (_, index) => (
          <rect
            key={index}
            x={index}
            width={1}
            height={HEIGHT}
            className="fill-transparent hover:fill-ink/6"
            onPointerEnter={() => onPoint(index)}
          />
        ))}
    </svg>
  );
}
