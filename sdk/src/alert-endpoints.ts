// The webhooks that tell your own on-call of trouble.
import { callApi, type Server } from './transport.js';

export interface AlertEndpointSettings {
  url: string;
  /** Names, or a pattern such as `endpoint.*`. Default: all. */
  event_types?: string[] | null;
  /** Default: as the URL suggests. */
  format?: 'json' | 'slack' | 'discord' | 'teams';
}

export interface AlertEndpoint extends Required<AlertEndpointSettings> {
  id: string;
  status: 'active' | 'failing' | 'paused';
}

/** Each needs an `admin` key, and rejects with a `PostbodeError`. */
export interface AlertEndpoints {
  /** The secret is not shown again. */
  createAlertEndpoint(settings: AlertEndpointSettings): Promise<AlertEndpoint & { secret: string }>;
  listAlertEndpoints(): Promise<AlertEndpoint[]>;
  deleteAlertEndpoint(id: string): Promise<void>;
}

export function alertEndpointsAt(server: Server): AlertEndpoints {
  const path = '/alert-endpoints';
  return {
    createAlertEndpoint: (settings) => callApi(server, path, JSON.stringify(settings)),
    // A product has fewer than fit on one page.
    listAlertEndpoints: async () => (await callApi<{ data: AlertEndpoint[] }>(server, path)).data,
    deleteAlertEndpoint: (id) =>
      callApi(server, `${path}/${encodeURIComponent(id)}`, undefined, 'DELETE'),
  };
}
