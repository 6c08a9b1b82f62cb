// Members may be added to any of these bodies.

export type Data = Record<string, unknown>;

export interface EventBody {
  type: string;
  id: string;
  object: 'event';
  /** Unix seconds. */
  created: number;
  livemode: boolean;
  data: Data;
}

export type BatchItem = Data & { at: string };

/** The items are in the member that `type` names. */
export interface BatchBody extends Data {
  type: string;
  id: string;
  /** Events that were dropped since the previous batch. */
  dropped: number;
}

/** Has a count for each of the product's event types. */
export interface SummaryBody extends Data {
  type: 'summary';
  id: string;
  from: string;
  to: string;
}

export interface TestBody {
  type: 'test';
  id: string;
  at: string;
}

export interface UnknownBody extends Data {
  type: string;
  id: string;
}

/** Answer 2xx to `unknown` too: it is a kind of body that is newer than this package. */
export type Webhook =
  | { kind: 'event'; body: EventBody }
  | { kind: 'batch'; body: BatchBody; items: BatchItem[] }
  | { kind: 'summary'; body: SummaryBody; counts: Record<string, number> }
  | { kind: 'test'; body: TestBody }
  | { kind: 'unknown'; body: UnknownBody };

function isCount(member: [string, unknown]): member is [string, number] {
  return typeof member[1] === 'number';
}

export function toWebhook(body: UnknownBody): Webhook {
  const items = body[body.type];
  if (body.object === 'event') return { kind: 'event', body: body as Data & EventBody };
  if (body.type === 'test') return { kind: 'test', body: body as Data & TestBody };
  if (body.type === 'summary') {
    const counts = Object.fromEntries(Object.entries(body).filter(isCount));
    return { kind: 'summary', body: body as SummaryBody, counts };
  }
  if (Array.isArray(items) && typeof body.dropped === 'number') {
    return { kind: 'batch', body: body as BatchBody, items: items as BatchItem[] };
  }
  return { kind: 'unknown', body };
}

/** What an alert endpoint gets. `readWebhook` gives it the kind `event`. */
export interface AlertBody extends EventBody {
  type:
    | 'endpoint.failing'
    | 'endpoint.recovered'
    | 'endpoint.paused'
    | 'delivery.failed'
    | 'quota.exceeded';
  data: Data & {
    product: string;
    organization: string;
    /** Both null for `quota.exceeded`. */
    endpoint_id: string | null;
    origin: string | null;
    /** A code, and the same in plain English. Both null for `endpoint.recovered`. */
    cause: string | null;
    error: string | null;
    /** Of the endpoint's answer, if there was one. */
    status: number | null;
  };
}
