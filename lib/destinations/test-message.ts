import { newEventId, newUuid } from '@/lib/values/ids';
import type { Message } from './message';
import type { Product } from '@/lib/catalog';
import { Refusal } from '@/lib/values/refusal';
import {
  kindOfMode,
  PING_TYPE,
  type EndpointMode,
  type Environment,
} from '@/lib/values/vocabulary';

interface Tested {
  mode: EndpointMode;
  environment: Environment;
}

export function testMessage(product: Product, endpoint: Tested, now: Date): Message {
  if (kindOfMode(endpoint.mode) !== 'event') return { kind: 'test', id: newUuid(now), at: now };

  const data = JSON.stringify({ message: `This is a test from ${product.name}.` });
  const event = { id: newEventId(now), type: PING_TYPE, at: now, data };
  return { kind: 'event', event, livemode: endpoint.environment === 'live' };
}

/**
 * A type's example, in the shape that the endpoint gets. A receiver must be able to tell it from
 * the real thing where the body leaves room: an event is not `livemode`, and a summary's window is
 * empty, so that it overlaps no real one.
 */
export function exampleMessage(
  product: Product,
  mode: EndpointMode,
  type: string,
  now: Date,
): Message {
  const data = product.eventTypes.get(type)?.exampleJson;
  if (data === undefined || data === null) {
    const message = `event_type: ${product.name} has no example of such a type.`;
    throw new Refusal('unknown_type', message, { field: 'event_type' });
  }

  const event = { id: newEventId(now), type, at: now, data };
  if (kindOfMode(mode) === 'event')
    return { kind: 'event', event, livemode: false, isExample: true };
  if (mode === 'batch') {
    return { kind: 'batch', id: newUuid(now), events: [event], dropped: 0, isExample: true };
  }

  const types = [...product.eventTypes.keys()];
  const counts = new Map(types.map((name) => [name, name === type ? 1 : 0]));
  return { kind: 'summary', id: newUuid(now), from: now, to: now, counts, isExample: true };
}
