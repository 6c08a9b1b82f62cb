// Events of the shipped products, each about 500 bytes on the wire and with a reference of its own.
import { randomUUID } from 'node:crypto';
import kennmarq from '@/products/kennmarq.json';
import korzen from '@/products/korzen.json';

export type ProductId = 'kennmarq' | 'korzen';

export interface SampleEvent {
  organization: string;
  type: string;
  data: object;
}

const reasons = Array.from({ length: 11 }, (_, index) => `behaviour_${index}`);

/** One clock for all the processes of a machine. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

export function publishedAt(markId: string): number {
  return Number(markId.split('@')[1]);
}

export function sampleEvent(productId: ProductId, organization: string): SampleEvent {
  const reference = randomUUID();
  if (productId === 'korzen') {
    const data = { ...korzen.eventTypes.bot.example, request_id: reference, reasons };
    return { organization, type: 'bot', data };
  }
  const { example } = kennmarq.eventTypes['mark.completed'];
  const data = { ...example, mark_id: `${reference}@${monotonicMs()}` };
  return { organization, type: 'mark.completed', data };
}
