'use client';

import { Check, Copy } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useEffect, useState, type ReactNode } from 'react';
import { Button } from './button';

const FEEDBACK_MS = 2000;

interface CopyButtonProps {
  text: string;
  /** What is copied, for screen readers. */
  label: string;
  iconOnly?: boolean;
}

export function CopyButton({ text, label, iconOnly = false }: CopyButtonProps): ReactNode {
  const t = useTranslations('common');
  const [state, setState] = useState<'copy' | 'copied' | 'copyFailed'>('copy');

  useEffect(() => {
    if (state === 'copy') return;
    const timer = setTimeout(() => setState('copy'), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setState('copied');
    } catch {
      // Browsers keep the clipboard from a page on plain HTTP.
      setState('copyFailed');
    }
  }

  const showsText = !iconOnly || state === 'copyFailed';
  return (
    <Button
      variant="ghost"
      size={showsText ? 'sm' : 'icon'}
      className="relative"
      onClick={() => void copy()}
    >
      {state === 'copied' ? <Check className="text-success" /> : <Copy />}
      <span aria-live="polite" className={showsText ? undefined : 'sr-only'}>
        {t(state)}
      </span>
      <span className="sr-only">{label}</span>
    </Button>
  );
}
