import { useQueryClient } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { useEffect, useRef, useState, useTransition } from 'react';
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

export interface ActionOptions<Data> {
  onSuccess?: (data: Data) => void;
  /** Shown in a toast on success. */
  done?: string;
  /** What may have happened if no answer comes, for an action that has a request id. */
  lost?: string;
  /** For an action outside a form, whose error has no other place to show. */
  toastError?: boolean;
  /** False for an action that changes nothing. */
  refresh?: boolean;
}

/** Lets the server tell a second press of this form's button from another form. */
export function useRequestId(): string {
  // `randomUUID` is missing on a page that is served without HTTPS.
  const [id] = useState(() => crypto.getRandomValues(new Uint32Array(8)).join('-'));
  return id;
}

/** Calls a server action made with `runAction`, and then brings the page up to date. */
export function useAction<Args extends unknown[], Data>(
  action: (...args: Args) => Promise<ActionResult<Data>>,
  { onSuccess, done, lost, toastError = false, refresh = true }: ActionOptions<Data> = {},
): Action<Args, Data> {
  const t = useTranslations();
  const router = useRouter();
  const queryClient = useQueryClient();
  const toast = useToast();
  const [result, setResult] = useState<ActionResult<Data> | null>(null);
  const [pending, startTransition] = useTransition();
  const isShown = useRef(false);
  const isPageStale = useRef(false);

  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
      // Not sooner: if its row is gone, a refresh takes the dialog along, and the message with it.
      if (isPageStale.current) router.refresh();
    };
  }, [router]);

  function describeSilence(): string {
    if (lost === undefined) return t('errors.offline');
    return isShown.current ? t('common.pressAgain', { lost }) : lost;
  }

  async function call(args: Args): Promise<void> {
    const answer = await action(...args).catch((): ActionResult<Data> => {
      const message = describeSilence();
      return { ok: false, error: { code: 'unavailable', message, field: null } };
    });
    setResult(answer);
    if (!answer.ok) {
      isPageStale.current ||= ['conflict', 'not_found'].includes(answer.error.code);
      if (toastError || !isShown.current) toast(answer.error.message, 'danger');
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
