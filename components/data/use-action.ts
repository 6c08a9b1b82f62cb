import { useQueryClient } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { useState, useTransition } from 'react';
import { useToast } from '@/components/ui/toast';
import type { ActionResult, ShownError } from './action-result';

export interface ActionState {
  pending: boolean;
  error: ShownError | null;
}

export interface Action<Args extends unknown[], Data> extends ActionState {
  run: (...args: Args) => void;
  /** Of the last run, if it succeeded. */
  data: Data | undefined;
  reset: () => void;
}

interface ActionOptions<Data> {
  onSuccess?: (data: Data) => void;
  /** Shown in a toast on success. */
  done?: string;
  /** For an action outside a form, whose error has no other place to show. */
  toastError?: boolean;
  /** False for an action that changes nothing. */
  refresh?: boolean;
}

/** Calls a server action made with `runAction`, and then brings the page up to date. */
export function useAction<Args extends unknown[], Data>(
  action: (...args: Args) => Promise<ActionResult<Data>>,
  { onSuccess, done, toastError = false, refresh = true }: ActionOptions<Data> = {},
): Action<Args, Data> {
  const t = useTranslations('errors');
  const router = useRouter();
  const queryClient = useQueryClient();
  const toast = useToast();
  const [result, setResult] = useState<ActionResult<Data> | null>(null);
  const [pending, startTransition] = useTransition();

  async function call(args: Args): Promise<void> {
    const answer = await action(...args).catch((): ActionResult<Data> => {
      return { ok: false, error: { code: 'unavailable', message: t('offline'), field: null } };
    });
    setResult(answer);
    if (!answer.ok) {
      if (toastError) toast(answer.error.message, 'danger');
      return;
    }

    if (refresh) {
      router.refresh();
      void queryClient.invalidateQueries();
    }
    if (done !== undefined) toast(done);
    onSuccess?.(answer.data);
  }

  return {
    run: (...args) => startTransition(() => call(args)),
    reset: () => setResult(null),
    pending,
    data: result?.ok ? result.data : undefined,
    error: result?.ok === false ? result.error : null,
  };
}
