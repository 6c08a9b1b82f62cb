'use client';

import { CircleAlert, CircleCheck } from 'lucide-react';
import { createContext, use, useCallback, useEffect, useState, type ReactNode } from 'react';

type ToastTone = 'success' | 'danger';
type ShowToast = (message: string, tone?: ToastTone) => void;

const SHOWN_MS = { success: 4000, danger: 10_000 };

const ToastContext = createContext<ShowToast>(() => undefined);

export function useToast(): ShowToast {
  return use(ToastContext);
}

export function ToastProvider({ children }: { children: ReactNode }): ReactNode {
  const [toast, setToast] = useState<{ message: string; tone: ToastTone } | null>(null);
  const show = useCallback<ShowToast>(
    (message, tone = 'success') => setToast({ message, tone }),
    [],
  );

  useEffect(() => {
    if (toast === null) return;
    const timer = setTimeout(() => setToast(null), SHOWN_MS[toast.tone]);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ToastContext value={show}>
      {children}
      <div
        aria-live="polite"
        className="pointer-events-none fixed inset-x-4 bottom-5 z-50 flex justify-center framed:top-(--dialog-top) framed:bottom-auto"
      >
        {toast && (
          <p className="flex max-w-md gap-2.5 rounded-xl border bg-surface px-4 py-3 wrap-anywhere shadow-lg">
            {toast.tone === 'success' ? (
              <CircleCheck className="mt-0.5 text-success" />
            ) : (
              <CircleAlert className="mt-0.5 text-danger" />
            )}
            {toast.message}
          </p>
        )}
      </div>
    </ToastContext>
  );
}
