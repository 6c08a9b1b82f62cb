// Publishes through every fault, lets all settle, and gathers what each side then knows.
import { setTimeout as sleep } from 'node:timers/promises';
import { organizations, ownerOf, startCustomers, type DrillEndpoint } from './customers';
import { createFaults } from './faults';
import { startPublisher } from './publisher';
import { seededRandom, shuffled } from './random';
import { startSite, type Site } from './site';

const SETTLE_MS = 150_000;

export interface DrillPlan {
  seed: string;
  events: number;
  eventsPerSecond: number;
  /** Each round has every crash, freeze and cut once, in an order of its own. */
  rounds: number;
  cappedPlan: string;
}

export type Evidence = Awaited<ReturnType<typeof runDrill>>;

/** What is still open when time is up shows in the books as stuck. */
async function settle(site: Site) {
  const deadline = Date.now() + SETTLE_MS;
  while (Date.now() < deadline) {
    const [{ busy }] = await site.sql(`
      SELECT EXISTS (SELECT FROM deliveries WHERE status = 'pending')
          OR EXISTS (SELECT FROM outcomes WHERE decision = 'waiting')
          OR EXISTS (SELECT FROM mails WHERE sent_at IS NULL) AS busy`);
    if (!busy) return;
    await sleep(500);
  }
}

/** A change of interval closes the open window, which saves waiting for the clock. */
async function closeWindows(site: Site, endpoints: DrillEndpoint[]) {
  for (const { id } of endpoints.filter(({ mode }) => mode === 'summary')) {
    await site.api('PATCH', `/endpoints/${id}`, { summary_minutes: 2 });
  }
}

async function askPostbode(site: Site, endpoints: DrillEndpoint[]) {
  const lists = organizations.map(({ id }) => site.listAll(`/events?organization=${id}`));
  const states = endpoints.map(({ id }) => site.api('GET', `/endpoints/${id}`));
  return {
    events: (await Promise.all(lists)).flat(),
    states: new Map((await Promise.all(states)).map((state) => [state.id, state])),
    failedAttempts: await site.sql(`
      SELECT endpoint_id AS "endpointId", coalesce(event_id, id::text) AS id,
             count(*)::int AS count, string_agg(cause, ' ') AS causes
      FROM attempts JOIN deliveries ON id = delivery_id
      WHERE cause IS NOT NULL GROUP BY 1, 2`),
  };
}

export async function runDrill(plan: DrillPlan) {
  const random = seededRandom(`faults ${plan.seed}`);
  const customers = await startCustomers(plan.seed);
  const site = await startSite({ origins: [customers.origin], webs: 2, workers: 3 });
  try {
    const endpoints = await customers.enroll(site, plan.cappedPlan);
    const faults = createFaults(site, endpoints, random);
    const publisher = startPublisher(site, plan.seed, plan.eventsPerSecond);

    // The deploy comes first, so that no other fault can be why its deliveries are repeated.
    await sleep(2000);
    await faults.rollingDeploy();
    const deployedAt = Date.now();
    await sleep(3000);

    await faults.stopMail(() => publisher.publishOne('dead'));
    for (let round = 0; round < plan.rounds; round += 1) {
      for (const fault of shuffled(faults.unclean, random)) {
        await fault();
        await sleep(1000);
      }
    }

    await publisher.finish(plan.events);
    await closeWindows(site, endpoints);
    await settle(site);

    const parts = [...site.webs, ...site.workers];
    return {
      ...(await askPostbode(site, endpoints)),
      endpoints,
      deployedAt,
      acknowledged: publisher.acknowledged,
      surprises: publisher.surprises,
      outages: faults.outages,
      deployExitCodes: faults.deployExitCodes,
      deadProcesses: parts.filter(({ hasEnded }) => hasEnded()).map(({ logs }) => logs()),
      pauseMails: site.mail.messagesTo(ownerOf('dead')),
      logs: site.installation.logs(),
    };
  } finally {
    await site.close();
    await customers.close();
  }
}
