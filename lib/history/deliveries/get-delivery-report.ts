import type { Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { listEvents } from '../events/list-events';
import { withoutData, type EventView, type WithoutData } from '../history';
import { getDelivery, type DeliveryDetail } from './get-delivery';

const EVENTS_SHOWN = 10;

export interface DeliveryReport extends DeliveryDetail {
  /** The newest of those that it carries or counts. */
  events: WithoutData<EventView>[];
  hasMoreEvents: boolean;
}

/** All that a delivery's page shows, in one read so that its parts agree. */
export async function getDeliveryReport(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<DeliveryReport> {
  const delivery = await getDelivery(ctx, actor, id);
  const { items, nextCursor } = await listEvents(ctx, actor, { delivery: id, limit: EVENTS_SHOWN });
  return { ...delivery, events: items.map(withoutData), hasMoreEvents: nextCursor !== null };
}
