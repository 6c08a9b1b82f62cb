import { clsx } from 'clsx';
import { LoaderCircle } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

const variants = {
  primary: 'border-transparent bg-accent-fill text-on-accent shadow-xs hover:bg-accent-hover',
  secondary: 'border-line-strong bg-surface text-ink shadow-xs hover:bg-subtle',
  ghost: 'border-transparent text-muted hover:bg-subtle hover:text-ink',
  danger: 'border-danger/40 bg-danger-soft text-danger shadow-xs hover:border-danger',
};

const sizes = { md: 'h-9 px-3.5', sm: 'h-8 px-2.5 text-[0.8125rem]', icon: 'size-8' };

export interface ButtonLook {
  variant?: keyof typeof variants;
  /** An `icon` button needs an `aria-label`. */
  size?: keyof typeof sizes;
  className?: string;
}

export function buttonClass({ variant = 'secondary', size = 'md', className }: ButtonLook): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg border font-medium',
    'whitespace-nowrap transition-colors disabled:pointer-events-none disabled:opacity-55',
    variants[variant],
    sizes[size],
    className,
  );
}

type ButtonProps = ComponentProps<'button'> & ButtonLook & { pending?: boolean };

export function Button({
  variant,
  size,
  className,
  pending = false,
  disabled,
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || pending}
      className={buttonClass({ variant, size, className })}
      {...props}
    >
      {pending && <LoaderCircle className="motion-safe:animate-spin" />}
      <span className={clsx('contents', pending && '[&>svg]:hidden')}>{children}</span>
    </button>
  );
}

export function ButtonLink({
  variant,
  size,
  className,
  ...props
}: ComponentProps<typeof Link> & ButtonLook): ReactNode {
  return <Link className={buttonClass({ variant, size, className })} {...props} />;
}
