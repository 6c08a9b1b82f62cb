import { beforeEach, onTestFinished } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { closeContext } from '@/lib/runtime';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { readEvents } from '@/lib/history/events/read-events';
import { sendDueMail } from '@/lib/mail/send-due-mail';
import { startMailServer } from '../support/mail-server';
import type { Receiver } from '../support/receiver';
import { sharedWorld, type WorldOptions } from '../support/world';

export const KORZEN_DELAYS = [30, 60, 120, 240, 480, 960, 1920];
export const KENNMARQ_DELAYS = [60, 300, 1800, 7200, 21600, 43200, 86400];
export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

/** How often each value occurs. */
export function tally(values: string[]) {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

/** Leaves the next request unanswered until the test answers it. Later ones are served as before. */
export function holdNextRequest(receiver: Receiver) {
  const before = receiver.respond;
  return new Promise<(status: number) => void>((arrived) => {
    receiver.respond = () => {
      receiver.respond = before;
      return new Promise((answer) => arrived(answer));
    };
  });
}

/** Every row of our tables and the queue's, as a line that starts with its table's name. */
export async function dumpDatabase(db): Promise<string[]> {
  const tables = await db.$queryRaw`
    SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
    WHERE schemaname IN ('public', 'pgboss')`;
  const rowsOf = ({ name }) => `SELECT '${name} ' || row::text AS line FROM ${name} row`;
  const rows = await db.$queryRawUnsafe(tables.map(rowsOf).join(' UNION ALL '));
  return rows.map(({ line }) => line).sort();
}

/** A world that is empty at the start of each test, with short ways to act in it and look at it. */
export function pipelineWorld({ products }: Pick<WorldOptions, 'products'> = {}) {
  // The deadline runs on the real clock, and a held request must outlast a loaded machine.
  const patient = (id: string) => ({ timeoutSeconds: 60, ...products?.[id] });
  const world = sharedWorld({
    products: { korzen: patient('korzen'), kennmarq: patient('kennmarq') },
  });
  beforeEach(() => world.reset());

  /** Calls a service with every right. */
  const call = (service, ...input) => service(world.ctx, systemActor, ...input);

  /** A new organization with one endpoint. */
  async function setUp(productId: string, { plan, ...settings }: Record<string, unknown> = {}) {
    const organization = await world.addOrganization(productId, plan ? { plan } : {});
    const endpoint = await world.addEndpoint(organization, settings);
    const { receiver } = endpoint;
    const answerWith = (status: number) => void (receiver.respond = () => status);
    return { organization, endpoint, receiver, answerWith };
  }

  /** The outcome of each event at one endpoint, in the order given. */
  async function outcomesAt(endpoint: { id: string }, eventIds: string[]) {
    const events = new Map((await readEvents(world.ctx.db, eventIds)).map((e) => [e.id, e]));
    return eventIds.map(
      (id) =>
        events.get(id)?.outcomes.find(({ endpointId }) => endpointId === endpoint.id)?.outcome,
    );
  }

  /** Oldest first, with bodies and attempts. */
  async function deliveriesOf(endpoint: { id: string }) {
    const { items } = await call(listDeliveries, { endpoint: endpoint.id, limit: 200 });
    return Promise.all(items.toReversed().map(({ id }) => call(getDelivery, id)));
  }

  async function statusOf(endpoint: { id: string }) {
    return (await call(getEndpoint, endpoint.id)).status;
  }

  async function workThrough(delays: number[]) {
    for (const seconds of delays) await world.work(seconds);
  }

  /** Another process on the same database, until the test ends. */
  async function anotherProcess() {
    const context = await world.startContext('web');
    onTestFinished(() => closeContext(context));
    return context;
  }

  /** Starts a mail server for this test. The function sends the outbox, and gives what is new. */
  async function openMailbox() {
    const server = await startMailServer();
    onTestFinished(server.stop);
    const ctx = { ...world.ctx, config: { ...world.ctx.config, smtpUrl: server.url } };
    return async () => {
      await sendDueMail(ctx);
      return server.messages.splice(0);
    };
  }

  return Object.assign(world, {
    call,
    setUp,
    outcomesAt,
    deliveriesOf,
    statusOf,
    workThrough,
    anotherProcess,
    openMailbox,
  });
}
