// The actions on many events. None is tried again by itself, as a later try could take more, or send twice.
import { endpointsAt, type Endpoints } from './endpoints.js';
import { PostbodeError } from './error.js';
import { callApi, type Server } from './transport.js';

/** An event is selected if it meets every condition. */
export interface Selection {
  organization?: string;
  /** Names, or patterns such as `invoice.*`. */
  types?: string[];
  reference?: string;
  ids?: string[];
  endpoint?: string;
  outcome?: string;
  from?: Date | string;
  to?: Date | string;
  /** Only count, and get a sample. */
  dry_run?: boolean;
}

export interface EraseSelection extends Selection {
  /** A text anywhere in `data`. It needs `organization`. */
  contains?: string;
}

export interface Started {
  count: number;
  /** Null for a dry run. */
  operation_id: string | null;
  sample?: { id: string; organization: string; type: string; received_at: string }[];
}

export interface Withdrawn extends Started {
  /** How many of the events had arrived at an endpoint already. */
  arrived: number;
}

export interface Operation {
  id: string;
  kind: 'recover' | 'replay' | 'withdraw' | 'erase';
  status: 'running' | 'finished';
  total: number;
  done: number;
  arrived: number | null;
  stopped_by: 'pause' | 'quota' | null;
}

/** Each rejects with a `PostbodeError`. All but those that only read need an `admin` key. */
export interface Operations extends Endpoints {
  recover(endpointId: string, selection?: Selection): Promise<Started>;
  replay(endpointId: string, selection: Selection): Promise<Started>;
  withdraw(selection: Selection): Promise<Withdrawn>;
  erase(selection: EraseSelection): Promise<Withdrawn>;
  getOperation(operationId: string): Promise<Operation>;
}

/** JSON would drop an undefined condition and make null of an invalid date, and so select more. */
function toJson(selection: Selection): string {
  for (const [name, value] of Object.entries(selection) as [string, unknown][]) {
    const isLost = value instanceof Date ? Number.isNaN(value.getTime()) : value === undefined;
    if (isLost) throw new PostbodeError('invalid_request', `${name}: has no valid value.`);
  }
  return JSON.stringify(selection);
}

export function operationsAt(server: Server): Operations {
  const post = async <Answer>(path: string, selection: Selection = {}): Promise<Answer> =>
    callApi(server, path, toJson(selection));

  return {
    ...endpointsAt(server),
    recover: (id, selection) => post(`/endpoints/${encodeURIComponent(id)}/recover`, selection),
    replay: (id, selection) => post(`/endpoints/${encodeURIComponent(id)}/replay`, selection),
    withdraw: (selection) => post('/events/withdraw', selection),
    erase: (selection) => post('/events/erase', selection),
    getOperation: (id) => callApi(server, `/operations/${encodeURIComponent(id)}`),
  };
}
