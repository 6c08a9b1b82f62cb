/** Set by proxy.ts, as a layout is not told which page was asked for. */
export const REQUESTED_PATH_HEADER = 'x-postbode-path';
