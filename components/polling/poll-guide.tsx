import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Code, CodeBlock } from '@/components/ui/code-block';
import { RelativeTime } from '@/components/ui/time';

/** The secret is known only in the dialog that shows it once. */
export function PollCommands(props: { url: string; secret?: string }): ReactNode {
  const t = useTranslations('polling');
  const { url, secret = '$SECRET' } = props;
  const fetch = `curl -H "Authorization: Bearer ${secret}" "${url}?wait=30"`;
  const forward = `postbode listen --from ${url} --secret "${secret}" --forward http://localhost:4000`;
  return (
    <>
      <CodeBlock wrap label={t('command')} code={fetch} />
      <p className="text-muted">{t.rich('howText', { code: (text) => <Code>{text}</Code> })}</p>
      <CodeBlock wrap label={t('forward')} code={forward} />
    </>
  );
}

/** What the card of an endpoint in poll mode has instead of a URL. */
export function PollGuide({ url, polledAt }: { url: string; polledAt: Date | null }): ReactNode {
  const t = useTranslations('polling');
  return (
    <div className="flex flex-col gap-2">
      <CodeBlock wrap label={t('url')} code={url} />
      <p className="text-muted">
        {polledAt === null
          ? t('neverRead')
          : t.rich('lastRead', { time: () => <RelativeTime value={polledAt} /> })}
      </p>
      <details>
        <summary className="w-fit rounded-xs font-medium">{t('how')}</summary>
        <div className="mt-2 flex flex-col gap-3">
          <PollCommands url={url} />
        </div>
      </details>
    </div>
  );
}
