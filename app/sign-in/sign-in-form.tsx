'use client';

import { KeyRound } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code-block';
import { Field, Input } from '@/components/ui/field';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { requestLinkAction, startOidcAction } from './actions';
import { Intro } from './intro';

interface SignInFormProps {
  next: string | null;
  offersMail: boolean;
  offersOidc: boolean;
  oidcError: 'denied' | 'failed' | null;
}

export function SignInForm({
  next,
  offersMail,
  offersOidc,
  oidcError,
}: SignInFormProps): ReactNode {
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
      {oidcError && <Notice tone="danger">{t(`oidc.${oidcError}`)}</Notice>}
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
        <Form state={oidc} onSubmit={() => oidc.run(destination())}>
          <SubmitButton variant={offersMail ? 'secondary' : 'primary'}>
            <KeyRound />
            {t('oidc.button')}
          </SubmitButton>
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
