'use client';

import { KeyRound } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { SignInFailure } from '@/app/_server/sign-in-failure';
import { useAction } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code-block';
import { Field, Input } from '@/components/ui/field';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { requestLinkAction, startOidcAction } from './actions';
import { Intro } from '@/components/frame/intro';

interface SignInFormProps {
  next: string | null;
  offersMail: boolean;
  offersOidc: boolean;
  failure: SignInFailure['reason'] | null;
}

export function SignInForm({ next, offersMail, offersOidc, failure }: SignInFormProps): ReactNode {
  const t = useTranslations('signIn');
  const [email, setEmail] = useState('');
  const [sent, setSent] = useState(false);
  const mail = useAction(requestLinkAction, { refresh: false, onSuccess: () => setSent(true) });
  const oidc = useAction(startOidcAction, {
    refresh: false,
    onSuccess: (url) => window.location.assign(url),
  });

  // The fragment that names an endpoint never reaches the server, but follows the redirect here.
  const destination = (): string | null => next && next + window.location.hash;
  // Unless it is asked for a choice, the provider would send the same account straight back.
  const isAccountRefused = failure !== null && failure !== 'unreachable' && failure !== 'failed';

  if (sent) {
    return (
      <>
        <div role="status">
          <Intro title={t('sent.title')}>{t('sent.text', { email: email.trim() })}</Intro>
        </div>
        <Button onClick={() => setSent(false)}>{t('sent.back')}</Button>
      </>
    );
  }

  return (
    <>
      <Intro title={t('title')}>{offersMail && t('text')}</Intro>
      {failure && <Notice tone="danger">{t(`oidc.${failure}`)}</Notice>}
      {offersMail && (
        <Form
          state={mail}
          onSubmit={(values) => {
            setEmail(String(values.get('email')));
            mail.run(values.get('email'), destination());
          }}
        >
          <Field name="email" label={t('email')}>
            <Input type="email" autoComplete="email" defaultValue={email} autoFocus />
          </Field>
          <SubmitButton>{t('sendLink')}</SubmitButton>
        </Form>
      )}
      {offersOidc && (
        <Form state={oidc} onSubmit={() => oidc.run(destination(), isAccountRefused)}>
          <SubmitButton variant={offersMail ? 'secondary' : 'primary'}>
            <KeyRound />
            {t('oidc.button')}
          </SubmitButton>
          <Button
            variant="ghost"
            size="sm"
            disabled={oidc.pending}
            onClick={() => oidc.run(destination(), true)}
          >
            {t('oidc.otherAccount')}
          </Button>
        </Form>
      )}
      {!offersMail && !offersOidc && (
        <Notice title={t('noMail.title')}>
          {t.rich('noMail.text', { code: (text) => <Code>{text}</Code> })}
        </Notice>
      )}
    </>
  );
}
