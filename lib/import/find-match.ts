// Which endpoint a row speaks of. What an endpoint was imported as counts first, as its owner may
// have changed its URL or its id since, or deleted it.
import type { EndpointWithOrganization } from '@/lib/access';
import type { EndpointSettings } from '@/lib/endpoints';
import { digestOf, type Digests } from './merge';

export interface StoredEndpoint {
  row: EndpointWithOrganization;
  settings: EndpointSettings;
  /** Null if no import has met it. */
  imported: Digests | null;
}

function isLive({ row }: StoredEndpoint): boolean {
  return row.deletedAt === null;
}

/** As it was imported, or else as it is. */
function had(
  { imported, settings }: StoredEndpoint,
  name: 'url' | 'external_id',
  value: string | null,
): boolean {
  return imported === null ? settings[name] === value : imported[name] === digestOf(value);
}

/** A URL leads only to an endpoint that no earlier row has taken, as several may share it. */
export function findMatch(
  endpoints: StoredEndpoint[],
  { external_id: externalId, url }: EndpointSettings,
  isTaken: (endpointId: string) => boolean,
): StoredEndpoint | undefined {
  const live = endpoints.filter(isLive);
  const deleted = endpoints.filter((each) => !isLive(each) && each.imported !== null);
  const free = [...live, ...deleted].filter(({ row }) => !isTaken(row.id));
  const withoutId = free.find((each) => had(each, 'url', url) && had(each, 'external_id', null));

  if (externalId === null) {
    return (
      withoutId ??
      free.find((each) => had(each, 'url', url)) ??
      free.find((each) => isLive(each) && each.settings.url === url)
    );
  }
  return (
    live.find((each) => each.imported !== null && had(each, 'external_id', externalId)) ??
    live.find(({ row }) => row.externalId === externalId) ??
    deleted.find((each) => had(each, 'external_id', externalId)) ??
    withoutId
  );
}
