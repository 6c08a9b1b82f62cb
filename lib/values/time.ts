export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function addMs(time: Date, ms: number): Date {
  return new Date(time.getTime() + ms);
}

/** The start of the span of the UTC clock that holds `time`. */
export function floorTo(time: Date, spanMs: number): Date {
  return new Date(Math.floor(time.getTime() / spanMs) * spanMs);
}

export function unixSeconds(time: Date): number {
  return Math.floor(time.getTime() / SECOND);
}

export function latest(first: Date, second: Date | null): Date {
  return second !== null && second > first ? second : first;
}

/** How far ahead of the server's clock an event's time may be. */
export const MAX_AHEAD_MS = 5 * MINUTE;
