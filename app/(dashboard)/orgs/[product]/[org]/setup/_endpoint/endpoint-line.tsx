import type { ReactNode } from 'react';

/** Says in a dialog which endpoint it is about. */
export function EndpointLine({ endpoint }: { endpoint: { url: string } }): ReactNode {
  return <span className="block truncate">{endpoint.url}</span>;
}
