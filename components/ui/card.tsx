import { clsx } from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

export function Card({ className, ...props }: ComponentProps<'section'>): ReactNode {
  return (
    <section
      className={clsx('min-w-0 overflow-hidden rounded-xl border bg-surface shadow-xs', className)}
      {...props}
    />
  );
}

interface CardHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function CardHeader({ title, description, actions }: CardHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-3 border-b px-4 py-3.5 last:border-b-0 sm:px-5">
      <div className="min-w-0 grow basis-56 wrap-anywhere">
        <h2 className="font-semibold">{title}</h2>
        {description && <div className="mt-0.5 text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

export function CardBody({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx('p-4 sm:p-5', className)} {...props} />;
}
