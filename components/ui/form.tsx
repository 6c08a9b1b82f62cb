'use client';

import { clsx } from 'clsx';
import { createContext, use, useEffect, useRef, type ComponentProps, type ReactNode } from 'react';
import type { ActionState } from '@/components/data/use-action';
import { Button } from './button';
import { Notice } from './notice';
import { useHydrated } from './use-hydrated';

const FormContext = createContext<ActionState>({ pending: false, error: null });

export function useFieldError(name: string): string | null {
  const { error } = use(FormContext);
  return error?.field === name ? error.message : null;
}

interface FormProps {
  state: ActionState;
  onSubmit: (values: FormData) => void;
  className?: string;
  children: ReactNode;
}

/** Keeps what was typed. An error stands beside its field, or on top if no field is its own. */
export function Form({ state, onSubmit, className, children }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);

  useEffect(() => {
    if (state.error === null) return;
    const invalid = form.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    (invalid ?? form.current?.querySelector<HTMLElement>('[tabindex="-1"]'))?.focus();
  }, [state.error]);

  return (
    <form
      ref={form}
      method="post"
      noValidate
      className={clsx('group/form flex flex-col gap-4', className)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!state.pending) onSubmit(new FormData(event.currentTarget));
      }}
    >
      {state.error && (
        <div tabIndex={-1} className="outline-none group-has-data-field-error/form:hidden">
          <Notice tone="danger">{state.error.message}</Notice>
        </div>
      )}
      <FormContext value={state}>{children}</FormContext>
    </form>
  );
}

export function SubmitButton({ disabled, ...props }: ComponentProps<typeof Button>): ReactNode {
  const { pending } = use(FormContext);
  // Until the scripts have loaded, submitting would only reload the page and empty the form.
  const hydrated = useHydrated();
  return (
    <Button
      type="submit"
      variant="primary"
      pending={pending}
      disabled={disabled || !hydrated}
      {...props}
    />
  );
}
