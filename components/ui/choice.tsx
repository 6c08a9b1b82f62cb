import { clsx } from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

type ChoiceProps = Omit<ComponentProps<'input'>, 'type'> & {
  label: ReactNode;
  description?: ReactNode;
};

function Choice({
  label,
  description,
  className,
  ...props
}: ChoiceProps & { type: 'checkbox' | 'radio' }): ReactNode {
  return (
    <label className={clsx('flex cursor-pointer gap-2.5 has-disabled:cursor-default', className)}>
      <input className="mt-0.5 size-4 shrink-0 accent-accent" {...props} />
      <span className="min-w-0 wrap-anywhere">
        <span className="block font-medium">{label}</span>
        {description && <span className="block text-[0.8125rem] text-muted">{description}</span>}
      </span>
    </label>
  );
}

export function Checkbox(props: ChoiceProps): ReactNode {
  return <Choice type="checkbox" {...props} />;
}

export function RadioCard({ className, ...props }: ChoiceProps): ReactNode {
  const card = clsx(
    'rounded-lg border border-line-strong bg-surface p-3 transition-colors hover:bg-subtle',
    'has-checked:border-accent has-checked:bg-accent-soft',
    className,
  );
  return <Choice type="radio" className={card} {...props} />;
}
