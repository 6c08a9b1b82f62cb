import { usePathname, useSearchParams } from 'next/navigation';
import { useEffect, useState } from 'react';
import { organizationKey, type Navigation, type NavOrganization } from './nav-model';
import { savePreference } from './preferences';

/** Of the viewer's own organizations, the last one that the URL or a page named. */
export function useCurrentOrganization(
  navigation: Navigation,
): [NavOrganization | undefined, (key: string) => void] {
  const { organizations, lastVisited } = navigation;
  const params = useSearchParams();
  const inPath = /^\/orgs\/([^/]+\/[^/]+)/.exec(usePathname())?.[1];
  const named = inPath ?? `${params.get('product')}/${params.get('organization')}`;
  const [lastNamed, setLastNamed] = useState(lastVisited);

  const byKey = new Map(organizations.map((each) => [organizationKey(each), each]));
  if (byKey.has(named) && named !== lastNamed) setLastNamed(named);

  useEffect(() => {
    if (lastNamed !== null) savePreference('organization', lastNamed);
  }, [lastNamed]);

  return [byKey.get(lastNamed ?? '') ?? organizations[0], setLastNamed];
}
