'use client';

import { clsx } from 'clsx';
import { ChevronDown } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useMemo, useState, type ReactNode } from 'react';
import { indentJson, outlineJson, splitJsonLine } from '@/lib/history/browser';
import { Button } from './button';

/** A megabyte can be a hundred thousand lines, which no browser draws quickly. */
const FIRST_LINES = 400;
const MORE_LINES = 2000;

const colours = {
  name: 'text-ink',
  string: 'text-success',
  literal: 'text-accent-ink',
  punctuation: 'text-muted',
};

function highlight(text: string): ReactNode {
  return splitJsonLine(text).map(({ kind, text }, index) => (
    <span key={index} className={colours[kind]}>
      {text}
    </span>
  ));
}

/** Indented JSON in colours, for inside a CodeBlock. It is never parsed, so every digit stays. */
export function JsonLines({ json }: { json: string }): ReactNode {
  const t = useTranslations('history.json');
  const lines = useMemo(() => outlineJson(indentJson(json)), [json]);
  const [folded, setFolded] = useState<readonly number[]>([]);
  const [room, setRoom] = useState(FIRST_LINES);

  function toggle(index: number): void {
    setFolded(
      folded.includes(index) ? folded.filter((each) => each !== index) : [...folded, index],
    );
  }

  const shown: ReactNode[] = [];
  let next = 0;
  while (shown.length < room) {
    const index = next;
    const line = lines[index];
    if (line === undefined) break;
    const foldedUpTo = folded.includes(index) ? line.closedAt : undefined;
    next = (foldedUpTo ?? index) + 1;
    shown.push(
      <span key={index} className="relative block pl-4 max-sm:whitespace-pre">
        {line.closedAt !== undefined && (
          <button
            type="button"
            aria-label={t('fold', { line: index + 1 })}
            aria-expanded={foldedUpTo === undefined}
            className="absolute top-0 -left-2 grid h-5 w-6 place-items-center rounded-sm text-muted -outline-offset-2 hover:bg-subtle hover:text-ink"
            onClick={() => toggle(index)}
          >
            <ChevronDown className={clsx('size-3.5!', foldedUpTo !== undefined && '-rotate-90')} />
          </button>
        )}
        {highlight(line.text)}
        {foldedUpTo !== undefined && highlight(` … ${lines[foldedUpTo]?.text.trim()}`)}
      </span>,
    );
  }

  return (
    <>
      {shown}
      {next < lines.length && (
        <Button size="sm" className="mt-2 font-sans" onClick={() => setRoom(room + MORE_LINES)}>
          {t('more', { count: lines.length - next })}
        </Button>
      )}
    </>
  );
}
