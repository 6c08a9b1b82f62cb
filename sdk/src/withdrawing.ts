import { PostbodeError } from './error.js';
import { messageOf, type Server } from './transport.js';

/** A million events take about this long to be marked and counted. */
const TIMEOUT_MS = 120_000;

/** An event must meet every condition, and at least one is needed. */
export interface Selection {
  organization?: string;
  types?: string[];
  reference?: string;
  ids?: string[];
  /** By the time of receipt. `to` is not included. */
  from?: Date | string;
  to?: Date | string;
  /** Only count. */
  dry_run?: boolean;
}

export interface EraseSelection extends Selection {
  /** A text anywhere in `data`. It needs `organization`. */
  contains?: string;
}

export interface Withdrawn {
  count: number;
  /** Null for a dry run. */
  operation_id: string | null;
  /** How many of the events had arrived at an endpoint already. */
  arrived: number;
}

type AnswerBody = Partial<Withdrawn> & { code?: string; detail?: string };

/** JSON would turn an invalid date into null, which selects more than was meant. */
function toJson(selection: EraseSelection): string {
  for (const time of [selection.from, selection.to]) {
    if (time instanceof Date && Number.isNaN(time.getTime())) {
      throw new PostbodeError('invalid_request', 'from and to must be valid dates.');
    }
  }
  return JSON.stringify(selection);
}

/** It is tried once: a later try could select events that were published meanwhile. */
export async function withdraw(
  server: Server,
  action: 'withdraw' | 'erase',
  selection: EraseSelection,
): Promise<Withdrawn> {
  const response = await fetch(new URL(action, server.bulkUrl), {
    method: 'POST',
    headers: { Authorization: `Bearer ${server.key}`, 'Content-Type': 'application/json' },
    body: toJson(selection),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause: unknown) => {
    const message = `Postbode is not available: ${messageOf(cause)}.`;
    throw new PostbodeError('unreachable', message, { cause });
  });

  const body = (await response.json().catch(() => null)) as AnswerBody | null;
  if (response.ok && typeof body?.count === 'number') return body as Withdrawn;
  const message = body?.detail ?? `Postbode is not available: the answer was ${response.status}.`;
  throw new PostbodeError(body?.code ?? 'unreachable', message);
}
