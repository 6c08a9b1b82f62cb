/** An id starts with its time, so it is the end that tells two apart. */
export function shortId(id: string): string {
  return `…${id.slice(-6)}`;
}

/** Whether this is what `shortId` makes of a delivery's or an endpoint's id. */
export function isShortId(text: string): boolean {
  return /^…[0-9a-f]{6}$/.test(text);
}
