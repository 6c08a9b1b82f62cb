// The vendors' everyday publishing: in the past through the services, and now over HTTP.
import { HOUR } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { createClient, type Client } from '@/sdk/src/client';
import { pause } from '../stopping';
import { HISTORY_MS, publishSamples, type Moment } from './history';
import { sampleEvents } from './sample-events';
import type { Customer } from './set-up';

const ROUND_MS = 500;
/** For each unit of a customer's weight. */
const EVENTS_PER_ROUND = 0.05;
const EVENTS_PER_PAST_HOUR = 1.5;

/** A whole number that is `mean` on average. */
function around(mean: number): number {
  return Math.floor(mean * (0.5 + Math.random()) + Math.random());
}

/** Busy in the afternoon of this machine's time zone, and quiet at night. */
function busyness(time: Date): number {
  return 1 + 0.7 * Math.cos(((time.getHours() - 15) / 24) * 2 * Math.PI);
}

export function pastTraffic(ctx: Context, customers: Customer[]): Moment[] {
  function happen(): Promise<unknown> {
    const mean = EVENTS_PER_PAST_HOUR * busyness(ctx.clock.now());
    return Promise.all(
      customers.map((customer) => publishSamples(ctx, customer, around(mean * customer.weight))),
    );
  }

  // One round fills an hour's bar in the charts, and each further one would delay the start.
  const hours = HISTORY_MS / HOUR;
  return Array.from({ length: hours }, (_, hour) => ({ minutesAgo: hour * 60 + 4, happen }));
}

/** Publishes with the client library until the stop. */
export async function runTraffic(
  url: string,
  customers: Customer[],
  stopping: AbortSignal,
): Promise<void> {
  const reported = new Set<string>();
  // A visitor may revoke a key or delete an organization, and need hear of it only once.
  function report({ message }: Error): void {
    if (stopping.aborted || reported.has(message)) return;
    reported.add(message);
    console.error(`Some sample events were not published: ${message}`);
  }

  const publishers = customers.map((customer): [Customer, Client] => [
    customer,
    createClient({
      url,
      key: customer.key.token,
      holdMs: 0,
      onGiveUp: (_event, error) => report(error),
      onOutage: report,
    }),
  ]);

  do {
    for (const [{ product, organization, weight }, client] of publishers) {
      const count = around(EVENTS_PER_ROUND * weight);
      for (const event of sampleEvents(product, organization.externalId, count)) {
        client.publish(event);
      }
    }
  } while (await pause(ROUND_MS, stopping));
  await Promise.all(publishers.map(([, client]) => client.close({ timeoutMs: 0 })));
}
