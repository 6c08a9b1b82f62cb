import type { Answer } from './answer';

/** Discord's header is rounded, and its body has the fraction. */
const RETRY_AFTER_MEMBER = /"retry_after"\s*:\s*(\d+(?:\.\d+)?)/;

/** Counted from the answer's own `Date`, so that the two clocks need not agree. */
function secondsUntil(httpDate: string, sentDate: string | undefined): number | null {
  // The oldest of HTTP's three formats names no zone. The test keeps Date.parse from guessing.
  if (!/^[A-Za-z]{3}.* \d\d:\d\d:\d\d /.test(httpDate)) return null;
  const until = Date.parse(httpDate.endsWith('GMT') ? httpDate : `${httpDate} GMT`);
  const now = Date.parse(sentDate ?? '') || Date.now();
  return Number.isNaN(until) ? null : Math.max(0, (until - now) / 1000);
}

export function retryAfterSeconds({ status, headers, body }: Answer): number | null {
  if (status !== 429 && status !== 503) return null;

  const header = headers['retry-after'] ?? '';
  const fromHeader = /^\d+(\.\d+)?$/.test(header)
    ? Number(header)
    : secondsUntil(header, headers.date);
  const member = status === 429 ? RETRY_AFTER_MEMBER.exec(body.toString())?.[1] : undefined;
  if (member === undefined) return fromHeader;
  return Math.max(Number(member), fromHeader ?? 0);
}
