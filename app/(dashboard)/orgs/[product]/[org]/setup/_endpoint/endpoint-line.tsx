import type { ReactNode } from 'react';

/** Says in a dialog which endpoint it is about. */
export function EndpointLine({
  endpoint,
}: {
  endpoint: { url: string; pollUrl: string | null };
}): ReactNode {
  return <span className="block truncate">{endpoint.pollUrl ?? endpoint.url}</span>;
}
