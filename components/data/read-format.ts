// JSON in which a Date stays a Date, so a polled read has the type of the page's first one.
import type { ActionResult } from './action-result';

/** `data` is never set: it carries the type from the route to `useRead`. */
export type ReadHandler<Data> = ((request: Request) => Promise<Response>) & { data?: Data };

export function encodeRead(result: ActionResult<unknown>): string {
  return JSON.stringify(result, function (this: Record<string, unknown>, key, value: unknown) {
    return this[key] instanceof Date ? { $date: value } : value;
  });
}

export function decodeRead<Data>(text: string): ActionResult<Data> {
  return JSON.parse(text, (_key, value: unknown) => {
    const isDate = typeof value === 'object' && value !== null && '$date' in value;
    return isDate ? new Date(String(value.$date)) : value;
  }) as ActionResult<Data>;
}
