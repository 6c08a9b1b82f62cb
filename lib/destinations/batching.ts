import { batchItem } from './json-body';
import type { EventRecord } from './message';
import type { Product } from '@/lib/catalog';
import { SECOND } from '@/lib/values/time';

export const MAX_BATCH_EVENTS = 100;
export const MAX_BATCH_BYTES = 1024 * 1024;
/** How long the first event of a batch waits for others. */
export const BATCH_WAIT_MS = SECOND;

/** Room for a batch's own members: its type, id, list name and `dropped`. */
const ENVELOPE_BYTES = 512;

/** Cuts events into batches, in order. All but the last are full, by count or by size. */
export function cutIntoBatches<E extends EventRecord>(
  product: Product,
  events: readonly E[],
): E[][] {
  const batches: E[][] = [];
  let batch: E[] = [];
  let bytes = ENVELOPE_BYTES;

  for (const event of events) {
    const itemBytes = Buffer.byteLength(batchItem(product, event)) + 1;
    if (batch.length === MAX_BATCH_EVENTS || bytes + itemBytes > MAX_BATCH_BYTES) {
      batches.push(batch);
      batch = [];
      bytes = ENVELOPE_BYTES;
    }
    batch.push(event);
    bytes += itemBytes;
  }
  return batch.length > 0 ? [...batches, batch] : batches;
}
