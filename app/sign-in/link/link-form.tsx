'use client';

import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { useBrand } from '@/components/frame/brand-context';
import { ButtonLink } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { Form, SubmitButton } from '@/components/ui/form';
import { signInPath } from '@/lib/identity/browser';
import type { LinkPreview } from '@/lib/identity';
import { redeemLinkAction } from '../actions';
import { Intro } from '@/components/frame/intro';

interface LinkFormProps {
  token: string;
  preview: Exclude<LinkPreview, { kind: 'portal' }> | null;
  next: string | null;
}

export function LinkForm({ token, next, ...props }: LinkFormProps): ReactNode {
  const t = useTranslations('signIn');
  const { name } = useBrand();
  // Setting the cookie renders this page once more, by when the link is used up.
  const [preview] = useState(props.preview);
  const [leaving, setLeaving] = useState(false);
  const redeem = useAction(redeemLinkAction, {
    refresh: false,
    onSuccess() {
      setLeaving(true);
      window.location.replace(next ?? '/');
    },
  });

  if (preview === null) {
    return (
      <>
        <Intro title={t('spent.title')}>{t('spent.text')}</Intro>
        <ButtonLink variant="primary" href={signInPath(next)} prefetch={false}>
          {t('spent.button')}
        </ButtonLink>
      </>
    );
  }

  return (
    <Form
      state={{ error: redeem.error, pending: redeem.pending || leaving }}
      onSubmit={(values) => redeem.run(token, values.get('email'))}
    >
      {preview.kind === 'user' && (
        <Intro title={t('title')}>{t('link.user', { email: preview.email })}</Intro>
      )}
      {preview.kind === 'first_operator' && (
        <>
          <Intro title={t('firstOperator.title', { name })}>{t('firstOperator.text')}</Intro>
          <Field name="email" label={t('email')}>
            <Input type="email" autoComplete="email" autoFocus />
          </Field>
        </>
      )}
      <SubmitButton>{t('link.button')}</SubmitButton>
    </Form>
  );
}
