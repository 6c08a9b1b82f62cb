import { ArrowLeft } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';

interface PageHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  /** Stands beside the title. */
  badge?: ReactNode;
  back?: { href: string; label: string };
  actions?: ReactNode;
}

export function PageHeader({
  title,
  description,
  badge,
  back,
  actions,
}: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end gap-x-6 gap-y-3">
      <div className="min-w-0 grow basis-72 wrap-anywhere">
        {back && (
          <Link
            href={back.href}
            className="mb-2 inline-flex max-w-full items-center gap-1 rounded-xs text-muted hover:text-ink"
          >
            <ArrowLeft className="size-3.5" />
            <span className="truncate">{back.label}</span>
          </Link>
        )}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h1 className="min-w-0 text-xl font-semibold tracking-tight">{title}</h1>
          {badge}
        </div>
        {description && <div className="mt-1 max-w-2xl text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
