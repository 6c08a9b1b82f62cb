// An ordered endpoint whose receiver chokes on one event. The later ones of that key are held, so
// that skipping can be tried, while all other traffic goes on.
import type { Context } from '@/lib/context';
import { updateEndpoint } from '@/lib/endpoints';
import { publishEvents } from '@/lib/publishing';
import { sampleEvents } from './sample-events';
import type { Customer, Endpoint } from './set-up';

const EVENTS_OF_THE_KEY = 3;

export async function jamOneKey(
  ctx: Context,
  { product, organization, owner, key }: Customer,
  { id, receiver }: Endpoint,
): Promise<void> {
  const { mode } = await updateEndpoint(ctx, owner, id, { ordered: true });
  // One batch that fails would hold up everything.
  if (mode !== 'event') return;

  const events = sampleEvents(product, organization.externalId, EVENTS_OF_THE_KEY).map((event) => ({
    ...event,
    ordering_key: 'invoice-1042',
  }));
  const [first] = await publishEvents(ctx, key.actor, JSON.stringify({ events }));
  if (first !== undefined && 'id' in first) receiver.chokesOn = first.id;
}
