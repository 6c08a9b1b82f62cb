import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Checkbox } from '@/components/ui/choice';
import type { EndpointMode } from '@/lib/values/vocabulary';

interface OrderFieldProps {
  mode: EndpointMode;
  ordered: boolean;
  onChange: (ordered: boolean) => void;
}

export function OrderField({ mode, ordered, onChange }: OrderFieldProps): ReactNode {
  const t = useTranslations('ordering.field');
  return (
    <Checkbox
      name="ordered"
      label={t('label')}
      description={t(`hint.${mode}`)}
      checked={ordered}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}
