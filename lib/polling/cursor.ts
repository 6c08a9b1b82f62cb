// A cursor is a position among what was handed out at one endpoint, signed with that endpoint's own
// key. The key is neither a secret of the endpoint nor POSTBODE_SECRET, so a cursor outlasts both.
import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { Refusal } from '@/lib/values/refusal';

const SIGNATURE_LENGTH = 22;

/** Takes the same time wherever two texts differ, and whatever their lengths. */
export function isSameText(first: string, second: string): boolean {
  return timingSafeEqual(hash('sha256', first, 'buffer'), hash('sha256', second, 'buffer'));
}

export function writeCursor(key: string, position: number): string {
  const signature = createHmac('sha256', key).update(String(position)).digest('base64url');
  return `${position}.${signature.slice(0, SIGNATURE_LENGTH)}`;
}

/** Without a cursor, the position is before all others. */
export function readCursor(key: string, cursor: string | undefined): number {
  if (cursor === undefined) return 0;
  const position = Number.parseInt(cursor, 10);
  if (isSameText(cursor, writeCursor(key, position))) return position;

  const message =
    'cursor: is not one that this endpoint gave. Leave it out to start at the first event that is not acknowledged.';
  throw new Refusal('invalid_request', message, { field: 'cursor' });
}
