import { addMs, floorTo, latest, MINUTE, SECOND } from '@/lib/values/time';

/** How long after its end a window stays open for events that are still on their way. */
export const STRAGGLER_WAIT_MS = 12 * SECOND;

export interface Window {
  from: Date;
  to: Date;
}

export interface OpenWindow extends Window {
  minutes: number;
}

function windowStartingAt(from: Date, minutes: number): OpenWindow {
  return { from, to: addMs(floorTo(from, minutes * MINUTE), minutes * MINUTE), minutes };
}

/** The window that holds `now`, less any part that an earlier summary has covered. */
export function firstWindow(now: Date, minutes: number, coveredUntil: Date | null): OpenWindow {
  return windowStartingAt(latest(floorTo(now, minutes * MINUTE), coveredUntil), minutes);
}

/** The start of the window in which an event counts: its own, or the earliest still open. */
export function countingWindow(open: OpenWindow, at: Date): Date {
  return at < open.to ? open.from : floorTo(at, open.minutes * MINUTE);
}

export interface Closing {
  closed: Window[];
  next: OpenWindow;
}

/** Closes the windows that have ended by `time`, up to `limit` of them. */
export function closeEnded(open: OpenWindow, time: Date, limit = Infinity): Closing {
  const closed: Window[] = [];
  let next = open;
  while (next.to <= time && closed.length < limit) {
    closed.push(next);
    next = windowStartingAt(next.to, next.minutes);
  }
  return { closed, next };
}

/** Closes all windows up to `now`. The last is cut short, at a whole second and never to nothing. */
export function closeEarly(open: OpenWindow, now: Date): Closing {
  const end = floorTo(addMs(now, SECOND - 1), SECOND);
  const { closed, next } = closeEnded(open, end);
  if (closed.length > 0 && next.from >= end) return { closed, next };

  const to = latest(end, addMs(next.from, SECOND));
  return { closed: [...closed, { from: next.from, to }], next: windowStartingAt(to, open.minutes) };
}

interface WindowSettings {
  windowFrom: Date | null;
  windowTo: Date | null;
  summaryMinutes: number | null;
}

export function openWindowOf(endpoint: WindowSettings): OpenWindow | null {
  const { windowFrom, windowTo, summaryMinutes } = endpoint;
  if (windowFrom === null || windowTo === null || summaryMinutes === null) return null;
  return { from: windowFrom, to: windowTo, minutes: summaryMinutes };
}
