// Setting up endpoints, finding those that are in trouble, and getting them going again.
import { PostbodeError } from './error.js';
import { callApi, type Server } from './transport.js';

const PAGE_SIZE = 200;
const IDS_PER_CALL = 200;

/** What is left out stays as it is, and null removes a setting. The API reference describes each. */
export interface EndpointSettings {
  url?: string | null;
  mode?: 'event' | 'batch' | 'summary' | 'poll';
  format?: 'json' | 'slack' | 'discord' | 'teams';
  event_types?: readonly string[] | null;
  /** An object, or the JSON text of one, which keeps digits that a JavaScript number cannot. */
  filter?: object | string | null;
  channels?: readonly string[] | null;
  ordered?: boolean;
  summary_minutes?: number | null;
  rate_limit_per_minute?: number | null;
  headers?: Record<string, string> | null;
  client_certificate?: { cert: string; key?: string } | null;
  oauth2?: {
    token_url: string;
    client_id: string;
    client_secret: string;
    scope?: string;
    audience?: string;
  } | null;
  description?: string | null;
  external_id?: string | null;
  metadata?: Record<string, string> | null;
}

/** It has further fields, which the API reference describes. */
interface Endpoint {
  id: string;
  organization: string;
  url: string | null;
  poll_url: string | null;
  status: 'active' | 'failing' | 'paused';
  pause_reason: 'manual' | 'failures' | null;
}

interface EndpointPage {
  data: Endpoint[];
  next_cursor: string | null;
}

/** `resumed` is false for an endpoint that was not paused. */
type ResumeResult =
  { id: string; resumed: boolean } | { id: string; error: { code: string; message: string } };

/** Each rejects with a `PostbodeError`. All but the reading need an `admin` key. */
export interface Endpoints {
  /** The secret is not shown again. Give an `external_id`, so that a repeat cannot add a second. */
  createEndpoint(
    organization: string,
    settings: EndpointSettings,
  ): Promise<Endpoint & { secret: string }>;
  updateEndpoint(id: string, settings: EndpointSettings): Promise<Endpoint>;
  /** Gives up the delivery that others wait for at an ordered endpoint. */
  skipDelivery(id: string): Promise<void>;
  /** Those of all organizations, from every page. */
  listEndpoints(filter?: { status?: Endpoint['status'] }): Promise<Endpoint[]>;
  /** Takes any number of ids, and gives a result for each, in order. */
  resumeEndpoints(ids: readonly string[]): Promise<ResumeResult[]>;
}

/** JSON would leave out a condition without a value, and so widen the filter without a sign. */
function toJson({ filter, ...others }: EndpointSettings): string {
  const refuseLost = (name: string, value: unknown): unknown => {
    if (value !== undefined && (typeof value !== 'number' || Number.isFinite(value))) return value;
    throw new PostbodeError('invalid_request', `filter: ${name} has no valid value.`);
  };
  const isObject = typeof filter === 'object' && filter !== null;
  return JSON.stringify({
    ...others,
    filter: isObject ? JSON.stringify(filter, refuseLost) : filter,
  });
}

export function endpointsAt(server: Server): Endpoints {
  return {
    async createEndpoint(organization, settings) {
      const path = `/organizations/${encodeURIComponent(organization)}/endpoints`;
      return callApi(server, path, toJson(settings));
    },

    async updateEndpoint(id, settings) {
      return callApi(server, `/endpoints/${encodeURIComponent(id)}`, toJson(settings), 'PATCH');
    },

    async skipDelivery(id) {
      await callApi(server, `/deliveries/${encodeURIComponent(id)}/skip`, undefined, 'POST');
    },

    async listEndpoints({ status = '' } = {}) {
      const query = new URLSearchParams({ status, limit: String(PAGE_SIZE) });
      const endpoints: Endpoint[] = [];
      for (;;) {
        const page = await callApi<EndpointPage>(server, `/endpoints?${query.toString()}`);
        endpoints.push(...page.data);
        if (page.next_cursor === null) return endpoints;
        query.set('cursor', page.next_cursor);
      }
    },

    async resumeEndpoints(ids) {
      const results: ResumeResult[] = [];
      for (let start = 0; start < ids.length; start += IDS_PER_CALL) {
        const json = JSON.stringify({ ids: ids.slice(start, start + IDS_PER_CALL) });
        const answer = await callApi<{ results: ResumeResult[] }>(
          server,
          '/endpoints/resume',
          json,
        );
        results.push(...answer.results);
      }
      return results;
    },
  };
}
