'use client';

import { clsx } from 'clsx';
import { ChevronDown } from 'lucide-react';
import { createContext, use, useId, type ComponentProps, type ReactNode } from 'react';
import { useFieldError } from './form';

interface ControlProps {
  id?: string;
  name?: string;
  'aria-invalid'?: boolean;
  'aria-describedby'?: string;
}

const ControlContext = createContext<ControlProps>({});

interface FieldProps {
  /** The input's name in the API, by which a refusal finds its field. */
  name: string;
  label: ReactNode;
  hint?: ReactNode;
  className?: string;
  children: ReactNode;
}

function Remarks(props: { id: string; hint: ReactNode; error: string | null }): ReactNode {
  return (
    <div id={props.id} className="space-y-1 text-[0.8125rem] wrap-anywhere empty:hidden">
      {props.error !== null && (
        <p role="alert" data-field-error className="text-danger">
          {props.error}
        </p>
      )}
      {props.hint && <p className="text-muted">{props.hint}</p>}
    </div>
  );
}

/** Labels and names the one Input or Select inside it. */
export function Field({ name, label, hint, className, children }: FieldProps): ReactNode {
  const id = useId();
  const error = useFieldError(name);
  const control = { id, name, 'aria-invalid': error !== null, 'aria-describedby': `${id}-remarks` };

  return (
    <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
      <label htmlFor={id} className="font-medium wrap-anywhere">
        {label}
      </label>
      <ControlContext value={control}>{children}</ControlContext>
      <Remarks id={`${id}-remarks`} hint={hint} error={error} />
    </div>
  );
}

/** A Field for several controls, which carry their own names and labels. */
export function FieldGroup({ name, label, hint, className, children }: FieldProps): ReactNode {
  const id = useId();
  const error = useFieldError(name);

  return (
    <fieldset aria-describedby={id} className={clsx('flex min-w-0 flex-col gap-2', className)}>
      <legend className="mb-1.5 font-medium">{label}</legend>
      {children}
      <Remarks id={id} hint={hint} error={error} />
    </fieldset>
  );
}

// Phones zoom in on a control whose text is under 16px.
const controlClass = clsx(
  'w-full min-w-0 rounded-lg border border-line-strong bg-surface px-3 text-base shadow-xs',
  'placeholder:text-muted focus-visible:-outline-offset-1 disabled:opacity-55 sm:text-sm',
  'aria-invalid:border-danger aria-invalid:outline-danger',
);

/** For names and code, which a browser should neither complete nor correct. */
export const plainText = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false };

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <input className={clsx(controlClass, 'h-9', className)} {...use(ControlContext)} {...props} />
  );
}

export function TextArea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  const classes = clsx(controlClass, 'py-2 font-mono', className);
  return <textarea className={classes} {...use(ControlContext)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<'select'>): ReactNode {
  return (
    <div className={clsx('relative min-w-0', className)}>
      <select
        className={clsx(controlClass, 'h-9 appearance-none truncate pr-8')}
        {...use(ControlContext)}
        {...props}
      />
      <ChevronDown className="pointer-events-none absolute top-2.5 right-2.5 text-muted" />
    </div>
  );
}
