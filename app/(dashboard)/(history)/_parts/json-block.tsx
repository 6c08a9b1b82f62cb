'use client';

import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code-block';
import { JsonLines } from '@/components/ui/json-lines';

/** Copying always gives the exact text, as only that matches a signature. */
export function JsonBlock({ label, json }: { label: string; json: string }): ReactNode {
  const t = useTranslations('history.json');
  const [isExact, setExact] = useState(false);
  const toggle = (
    <Button variant="ghost" size="sm" onClick={() => setExact(!isExact)}>
      {t(isExact ? 'showIndented' : 'showExact')}
    </Button>
  );
  return (
    <CodeBlock label={label} code={json} wrap actions={toggle}>
      {isExact ? json : <JsonLines json={json} />}
    </CodeBlock>
  );
}
