// Events of the shipped products. Their data is random text, which nothing can compress much.
import { randomBytes, randomUUID } from 'node:crypto';

export const DATA_BYTES = 500;

export type ProductId = 'kennmarq' | 'korzen';

export interface SampleEvent {
  organization: string;
  type: string;
  data: object;
}

/** Cutting a piece from this is cheaper than drawing new bytes for each event. */
const noise = randomBytes(6 * 2 ** 20).toString('base64url');

/** One clock for all the processes of a machine. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

export function publishedAt(markId: string): number {
  return Number(markId.split('@')[1]);
}

/** The text that brings `data` to this many bytes of JSON. */
function fillerFor(data: object, bytes: number): string {
  const length = bytes - JSON.stringify(data).length;
  const start = Math.floor(Math.random() * (noise.length - length));
  return noise.slice(start, start + length);
}

/** Each has a reference of its own, which in Kennmarq's also tells when it was made. */
export function sampleEvent(
  productId: ProductId,
  organization: string,
  bytes = DATA_BYTES,
): SampleEvent {
  const reference = randomUUID().slice(-12);
  if (productId === 'korzen') {
    const data = { request_id: reference, class: 'bot', action: '' };
    data.action = fillerFor(data, bytes);
    return { organization, type: 'bot', data };
  }
  const data = { mark_id: `${reference}@${monotonicMs().toFixed(2)}`, manifest: '' };
  data.manifest = fillerFor(data, bytes);
  return { organization, type: 'mark.completed', data };
}
