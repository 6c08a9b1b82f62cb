import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface EmptyStateProps {
  icon: LucideIcon;
  title: ReactNode;
  /** 1 where it is all that the page shows. */
  level?: 1 | 2;
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({
  icon: Icon,
  title,
  level = 2,
  actions,
  children,
}: EmptyStateProps): ReactNode {
  const Heading = `h${level}` as const;
  return (
    <div className="mx-auto flex max-w-lg flex-col items-center px-5 py-12 text-center wrap-anywhere">
      <div className="mb-4 rounded-xl border bg-subtle p-3 text-muted">
        <Icon className="size-5" />
      </div>
      <Heading className="text-base font-semibold">{title}</Heading>
      {children && <div className="mt-1.5 text-pretty text-muted">{children}</div>}
      {actions && <div className="mt-5 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}
