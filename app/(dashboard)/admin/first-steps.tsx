import { clsx } from 'clsx';
import { Check } from 'lucide-react';
import { getTranslations } from 'next-intl/server';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { Card, CardHeader } from '@/components/ui/card';
import { organizationPath } from '@/lib/values/paths';
import { can } from '@/lib/access';
import { getFirstSteps } from '@/lib/overview';

/** Shows an operator the way to a first delivery, until there has been one. */
export async function FirstSteps({ whileShown }: { whileShown?: ReactNode }): Promise<ReactNode> {
  const t = await getTranslations('admin.firstSteps');
  const progress = await loadPage((ctx, actor) =>
    can(actor, 'manage_installation') ? getFirstSteps(ctx, actor) : null,
  );
  if (progress === null) return null;

  const { organization, hasEndpoint, hasKey } = progress;
  const setupPath = organization && organizationPath(organization, 'setup');
  const steps = [
    { name: 'organization', done: organization !== null, href: '/admin/organizations' },
    { name: 'endpoint', done: hasEndpoint, href: setupPath ?? '/admin/organizations' },
    { name: 'key', done: hasKey, href: '/admin/keys' },
    { name: 'publish', done: false, href: '/deliveries' },
  ] as const;
  const current = steps.find((step) => !step.done);

  return (
    <Card>
      {whileShown}
      <CardHeader title={t('title')} />
      <ol className="grid gap-x-6 gap-y-4 p-4 sm:grid-cols-2 sm:p-5 xl:grid-cols-4">
        {steps.map((step, index) => (
          <li key={step.name} aria-current={step === current && 'step'} className="flex gap-3">
            <span
              className={clsx(
                'grid size-6 shrink-0 place-items-center rounded-full text-xs font-semibold',
                step.done && 'bg-success-soft text-success',
                step === current && 'bg-accent-fill text-on-accent',
                !step.done && step !== current && 'bg-subtle text-muted',
              )}
            >
              {step.done ? (
                <Check role="img" aria-label={t('done')} className="size-3.5" />
              ) : (
                index + 1
              )}
            </span>
            <div className="pt-0.5">
              <Link href={step.href} className={clsx('font-medium', step === current && 'link')}>
                {t(`${step.name}.title`)}
              </Link>
              <p className="mt-0.5 text-[0.8125rem] text-muted">{t(`${step.name}.text`)}</p>
            </div>
          </li>
        ))}
      </ol>
    </Card>
  );
}
