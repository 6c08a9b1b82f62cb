'use client';

import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Code, CodeBlock } from '@/components/ui/code-block';
import type { Snippets } from '@/lib/catalog/snippets';

const languages = [
  { id: 'node', name: 'Node', file: 'verify.mjs' },
  { id: 'python', name: 'Python', file: 'verify.py' },
] as const;

const rules = ['answer', 'type', 'repeats', 'standard'] as const;

interface VerifyingProps {
  snippets: Snippets;
  header: string;
  timeoutSeconds: number;
}

export function Verifying({ snippets, header, timeoutSeconds }: VerifyingProps): ReactNode {
  const t = useTranslations('setup.verify');
  const [shown, setShown] = useState<(typeof languages)[number]>(languages[0]);
  const code = (text: ReactNode): ReactNode => <Code>{text}</Code>;

  const choices = languages.map((language) => (
    <Button
      key={language.id}
      variant="ghost"
      size="sm"
      aria-pressed={language === shown}
      className={clsx(language === shown && 'border-line-strong! bg-surface text-ink!')}
      onClick={() => setShown(language)}
    >
      {language.name}
    </Button>
  ));

  return (
    <Card>
      <CardHeader title={t('title')} description={t.rich('description', { header, code })} />
      <CardBody className="flex flex-col gap-4">
        <CodeBlock label={shown.file} code={snippets[shown.id]} actions={choices} />
        <ul className="list-disc space-y-1.5 pl-5 text-muted">
          {rules.map((rule) => (
            <li key={rule}>{t.rich(`rules.${rule}`, { seconds: timeoutSeconds, code })}</li>
          ))}
        </ul>
      </CardBody>
    </Card>
  );
}
