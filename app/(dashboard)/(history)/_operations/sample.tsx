import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { Started } from '@/lib/operations';

/** The newest few of the events that a dry run has counted. */
export function Sample({ count, sample = [] }: Started): ReactNode {
  const t = useTranslations('operations.preview');
  if (sample.length === 0) return null;
  const title = t(count > sample.length ? 'newest' : 'all', { count: sample.length });

  return (
    <div>
      <p className="mb-1.5 font-medium">{title}</p>
      <ul aria-label={title} className="divide-y rounded-lg border">
        {sample.map(({ id, type, receivedAt, references, organization }) => (
          <li key={id} className="px-3 py-1.5">
            <div className="flex justify-between gap-3">
              <span className="truncate">{type}</span>
              <span className="shrink-0 text-muted">
                <Time value={receivedAt} />
              </span>
            </div>
            <p className="truncate text-xs text-muted">
              {organization.name} · {references[0] ?? id}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}
