import { clsx } from 'clsx';
import type { ReactNode } from 'react';

/** A row of headline numbers. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-3 lg:auto-cols-fr lg:grid-flow-col lg:grid-cols-none">
      {children}
    </dl>
  );
}

interface FigureProps {
  label: string;
  value: string;
  hint: ReactNode;
  isAlarming?: boolean;
}

export function Figure({ label, value, hint, isAlarming = false }: FigureProps): ReactNode {
  return (
    <div className="row-span-3 grid min-w-0 grid-rows-subgrid gap-0 rounded-xl border bg-surface p-4 wrap-anywhere shadow-xs">
      <dt className="text-muted">{label}</dt>
      <dd
        className={clsx(
          'mt-1 text-2xl font-semibold tracking-tight tabular-nums',
          isAlarming && 'text-danger',
        )}
      >
        {value}
      </dd>
      <dd className="mt-1 text-xs text-muted">{hint}</dd>
    </div>
  );
}
