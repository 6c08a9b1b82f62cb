'use client';

import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Code, CodeBlock } from '@/components/ui/code-block';
import type { SigningFacts, Snippets } from '@/lib/catalog';

const languages = [
  { id: 'node', name: 'Node', file: 'verify.mjs' },
  { id: 'python', name: 'Python', file: 'verify.py' },
  { id: 'go', name: 'Go', file: 'verify.go' },
  { id: 'php', name: 'PHP', file: 'verify.php' },
  { id: 'ruby', name: 'Ruby', file: 'verify.rb' },
] as const;

const answerRule = 'setup.verify.rules.answer';
const standardRule = 'setup.verify.rules.standard';
const rules = {
  inBody: [answerRule, 'setup.verify.rules.type', 'setup.verify.rules.repeats', standardRule],
  inHeaders: [answerRule, 'signing.typeInHeader', 'signing.repeatsInHeader', standardRule],
} as const;

interface VerifyingProps {
  snippets: Snippets;
  signing: SigningFacts;
  timeoutSeconds: number;
}

export function Verifying({ snippets, signing, timeoutSeconds }: VerifyingProps): ReactNode {
  const t = useTranslations();
  const { header, typeHeader, idHeader, isDataAlone } = signing;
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
      <CardHeader
        title={t('setup.verify.title')}
        description={t.rich('setup.verify.description', { header, code })}
      />
      <CardBody className="flex flex-col gap-4">
        <CodeBlock label={shown.file} code={snippets[shown.id]} actions={choices} />
        <ul className="list-disc space-y-1.5 pl-5 text-muted">
          {rules[isDataAlone ? 'inHeaders' : 'inBody'].map((rule) => (
            <li key={rule}>
              {t.rich(rule, { seconds: timeoutSeconds, typeHeader, idHeader, code })}
            </li>
          ))}
        </ul>
      </CardBody>
    </Card>
  );
}
