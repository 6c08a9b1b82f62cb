'use client';

import { Search } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Form from 'next/form';
import { usePathname, useSearchParams } from 'next/navigation';
import { useEffect, useRef, type ReactNode } from 'react';
import { Input } from '@/components/ui/field';

function asksForSearch(event: KeyboardEvent): boolean {
  if (document.querySelector('dialog:modal') !== null) return false;
  if (event.ctrlKey || event.metaKey) return event.key === 'k';
  const isTyping =
    event.target instanceof Element && event.target.matches('input, textarea, select');
  return event.key === '/' && !isTyping;
}

export function SearchBox(): ReactNode {
  const t = useTranslations('frame.search');
  const input = useRef<HTMLInputElement>(null);
  const params = useSearchParams();
  const searched = usePathname() === '/search' ? (params.get('q') ?? '') : '';

  useEffect(() => {
    function focusOnShortcut(event: KeyboardEvent): void {
      if (!asksForSearch(event)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    document.addEventListener('keydown', focusOnShortcut);
    return () => document.removeEventListener('keydown', focusOnShortcut);
  }, []);

  return (
    <Form
      action="/search"
      prefetch={false}
      role="search"
      className="relative max-w-lg min-w-0 grow"
    >
      <Search className="pointer-events-none absolute top-2.5 left-3 text-muted" />
      <Input
        key={searched}
        ref={input}
        type="search"
        name="q"
        defaultValue={searched}
        aria-label={t('label')}
        aria-keyshortcuts="/ Control+K Meta+K"
        placeholder={t('placeholder')}
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        className="peer pl-9 text-ellipsis"
      />
      <kbd
        aria-hidden
        className="pointer-events-none absolute top-2 right-2 hidden size-5 rounded-sm border text-center font-sans text-xs/4.5 text-muted lg:peer-[:placeholder-shown:not(:focus)]:block"
      >
        /
      </kbd>
    </Form>
  );
}
