// What went wrong in the last hours, and what people did about it. Between them, these stories
// give every outcome that the products allow.
import { addMs, HOUR, MINUTE } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import {
  deleteEndpoint,
  pauseEndpoint,
  resumeEndpoint,
  rotateSecret,
  sendTest,
} from '@/lib/endpoints';
import { publishEvents } from '@/lib/publishing';
import { eraseEvents, recoverEndpoint, replayEndpoint, withdrawEvents } from '@/lib/operations';
import type { Story } from './customers';
import { publishSamples, type Moment } from './history';
import { sampleEvents } from './sample-events';
import type { Customer, Endpoint } from './set-up';
import { jamOneKey } from './stuck-key';

/** A higher limit is not shown being reached, as that would hold up the start. */
const LARGEST_BURST = 2000;
const PAST_THE_LIMIT = 12;

const outages = {
  gateway: { status: 502, text: '<html><body><h1>502 Bad Gateway</h1></body></html>' },
  crash: { status: 500, text: '{"error":"connection pool exhausted"}' },
  gone: { status: 410, text: 'This version of the API has been retired.' },
};

function at(minutesAgo: number, happen: () => unknown): Moment {
  return { minutesAgo, happen };
}

function storiesOf(ctx: Context, customer: Customer, endpoint: Endpoint): Record<Story, Moment[]> {
  const { product, organization, owner, plan, key } = customer;
  const { id, receiver } = endpoint;
  const publish = (count: number): Promise<void> => publishSamples(ctx, customer, count);

  async function exceed(limit: number | null | undefined): Promise<void> {
    if (limit && limit <= LARGEST_BURST) await publish(limit + PAST_THE_LIMIT);
  }

  function breakDown(outage: keyof typeof outages): Promise<void> {
    receiver.outage = outages[outage];
    return publish(3);
  }

  /** No worker runs while the history is made, so there is none to wait for. */
  function takeBackLatest(action: typeof withdrawEvents): Promise<unknown> {
    const withoutWait = { ...ctx, config: { ...ctx.config, readAheadMs: 0 } };
    const from = addMs(ctx.clock.now(), -2 * MINUTE).toISOString();
    return action(withoutWait, key.actor, { organization: organization.externalId, from });
  }

  function publishForUnknownCustomer(): Promise<unknown> {
    const events = sampleEvents(product, `${organization.externalId}-eu`, 1);
    return publishEvents(ctx, key.actor, JSON.stringify({ events }));
  }

  return {
    healthy: [at(1400, () => sendTest(ctx, owner, id))],
    flaky: [
      at(1400, () => (receiver.flakiness = 0.2)),
      // Nobody has recovered this short pause, so its card says what it missed.
      at(240, () => pauseEndpoint(ctx, owner, id)),
      at(235, () => publish(4)),
      at(230, () => resumeEndpoint(ctx, owner, id)),
      at(90, () => rotateSecret(ctx, owner, id)),
    ],
    recovered: [
      at(540, () => breakDown('gateway')),
      at(530, () => pauseEndpoint(ctx, owner, id)),
      at(500, () => publish(8)),
      // Recover passes over the events of a bad deploy, and those of a person who is forgotten.
      at(495, () => publish(3)),
      at(494, () => takeBackLatest(withdrawEvents)),
      at(485, () => publish(1)),
      at(484, () => takeBackLatest(eraseEvents)),
      at(470, () => (receiver.outage = null)),
      at(470, () => resumeEndpoint(ctx, owner, id)),
      at(468, () => recoverEndpoint(ctx, owner, id, { from: hoursBack(ctx, 2) })),
      // The customer has restored a backup, and asks for the last hour once more.
      at(120, () => publish(3)),
      at(110, () => replayEndpoint(ctx, owner, id, { from: hoursBack(ctx, 1) })),
      at(35, publishForUnknownCustomer),
      at(25, () => jamOneKey(ctx, customer, endpoint)),
    ],
    deleted: [at(300, () => breakDown('gone')), at(290, () => deleteEndpoint(ctx, owner, id))],
    // Its receiver works again, so Resume and Recover can be tried.
    paused: [
      at(170, () => breakDown('gateway')),
      // Where the product pauses by itself, it has done so by now.
      at(100, () => pauseEndpoint(ctx, owner, id)),
      at(60, () => (receiver.outage = null)),
    ],
    failing: [at(18, () => breakDown('crash')), at(9, () => exceed(product.backlogLimit))],
    over_quota: [at(1, () => exceed(product.plans.get(plan)))],
  };
}

function hoursBack(ctx: Context, hours: number): string {
  return addMs(ctx.clock.now(), -hours * HOUR).toISOString();
}

export function incidents(ctx: Context, customers: Customer[]): Moment[] {
  return customers.flatMap((customer) =>
    customer.endpoints.flatMap((endpoint) => storiesOf(ctx, customer, endpoint)[endpoint.story]),
  );
}
