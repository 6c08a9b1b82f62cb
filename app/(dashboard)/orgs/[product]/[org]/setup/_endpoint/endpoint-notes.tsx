import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointView } from '@/lib/endpoints';

/** The description, the external id and the metadata, as far as the endpoint has them. */
export function EndpointNotes({ endpoint }: { endpoint: EndpointView }): ReactNode {
  const t = useTranslations('setup.form');
  const { description, externalId, metadata } = endpoint;
  const notes = Object.entries(metadata);
  if (externalId !== null) notes.unshift([t('externalId'), externalId]);

  return (
    <>
      {description !== null && <p className="mt-2 wrap-anywhere">{description}</p>}
      {notes.length > 0 && (
        <dl className="mt-1.5 flex flex-wrap gap-x-4 gap-y-0.5 text-xs wrap-anywhere">
          {notes.map(([name, value], index) => (
            <div key={index} className="min-w-0">
              <dt className="inline text-muted">{name}</dt>{' '}
              <dd className="inline font-mono">{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
