import { clsx } from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const tones = {
  neutral: { Icon: Info, box: 'bg-subtle', icon: 'text-muted' },
  success: { Icon: CircleCheck, box: 'border-success/25 bg-success-soft', icon: 'text-success' },
  warning: { Icon: TriangleAlert, box: 'border-warning/25 bg-warning-soft', icon: 'text-warning' },
  danger: { Icon: CircleAlert, box: 'border-danger/25 bg-danger-soft', icon: 'text-danger' },
};

interface NoticeProps {
  tone?: keyof typeof tones;
  title?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({
  tone = 'neutral',
  title,
  actions,
  className,
  children,
}: NoticeProps): ReactNode {
  const { Icon, box, icon } = tones[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={clsx(
        'flex flex-wrap items-center gap-3 rounded-lg border px-3.5 py-3',
        box,
        className,
      )}
    >
      <div className="flex min-w-0 grow basis-56 gap-2.5">
        <Icon className={clsx('mt-0.5', icon)} />
        <div className="min-w-0 grow space-y-0.5 wrap-anywhere">
          {title && <p className="font-medium">{title}</p>}
          {children && <div>{children}</div>}
        </div>
      </div>
      {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
    </div>
  );
}
