import { Webhook } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { useSetup } from './setup-context';

const steps = ['add', 'verify', 'test'] as const;

export function FirstVisit({ addButton }: { addButton: ReactNode }): ReactNode {
  const t = useTranslations('setup.empty');
  const { product, mayManage } = useSetup();

  return (
    <Card>
      <EmptyState icon={Webhook} title={t('title')} actions={addButton}>
        {t('text', { product: product.name, plural: product.noun.plural })}{' '}
        {!mayManage && t('askOwner')}
      </EmptyState>
      {mayManage && (
        <ol className="grid gap-5 border-t bg-canvas p-4 sm:p-5 md:grid-cols-3">
          {steps.map((step, index) => (
            <li key={step} className="flex gap-3">
              <span
                aria-hidden
                className="flex size-6 shrink-0 items-center justify-center rounded-full bg-accent-soft text-xs font-semibold text-accent-ink"
              >
                {index + 1}
              </span>
              <div>
                <p className="font-medium">{t(`steps.${step}.title`)}</p>
                <p className="mt-0.5 text-muted">{t(`steps.${step}.text`)}</p>
              </div>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
