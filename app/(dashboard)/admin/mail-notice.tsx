import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { Code } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import { canSendMail } from '@/lib/notifications';

export async function MailNotice(): Promise<ReactNode> {
  if (await canSendMail(appContext())) return null;

  const t = await getTranslations('admin.noMail');
  return (
    <Notice tone="warning" title={t('title')}>
      {t.rich('text', { command: 'postbode login-link', code: (text) => <Code>{text}</Code> })}
    </Notice>
  );
}
