// Finding the endpoints that are in trouble, and resuming them.
import { callApi, type Server } from './transport.js';

const PAGE_SIZE = 200;
const IDS_PER_CALL = 200;

/** It has further fields, which the API reference describes. */
interface Endpoint {
  id: string;
  organization: string;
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

/** Each rejects with a `PostbodeError`, and is safe to call again. */
export interface Endpoints {
  /** Those of all organizations, from every page. */
  listEndpoints(filter?: { status?: Endpoint['status'] }): Promise<Endpoint[]>;
  /** Takes any number of ids, and gives a result for each, in order. It needs an `admin` key. */
  resumeEndpoints(ids: readonly string[]): Promise<ResumeResult[]>;
}

export function endpointsAt(server: Server): Endpoints {
  return {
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
