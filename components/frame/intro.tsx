import type { ReactNode } from 'react';

export function Intro({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere">
      <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
      {children && <p className="mt-1 text-muted">{children}</p>}
    </div>
  );
}
