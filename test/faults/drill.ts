// Publishes through every fault, lets all settle, and gathers what each side then knows.
import { setTimeout as sleep } from 'node:timers/promises';
import { ownerOf, startCustomers } from './customers';
import { createFaults } from './faults';
import { startOnCall } from './on-call';
import { startOutbox, type Outbox } from './outbox';
import { startOwners } from './owners';
import { startPublisher } from './publisher';
import { seededRandom, shuffled } from './random';
import { startReaders } from './readers';
import type { DrillEndpoint } from './receiving';
import { readRecords } from './records';
import { startSite, type Site } from './site';

const STUCK_MS = 150_000;

export interface DrillPlan {
  seed: string;
  events: number;
  eventsPerSecond: number;
  /** Each round has every crash, freeze and cut once, in an order of its own. */
  rounds: number;
  cappedPlan: string;
}

export type Evidence = Awaited<ReturnType<typeof runDrill>>;

/** It waits as long as the queue shrinks. What is open after that shows in the books as stuck. */
async function settle(site: Site) {
  let fewest = Infinity;
  let shrankAt = Date.now();
  while (Date.now() < shrankAt + STUCK_MS) {
    const [{ open }] = await site.sql(`
      SELECT ((SELECT count(*) FROM pending_deliveries)
        + (SELECT count(*) FROM waiting_events)
        + (SELECT count(*) FROM operations WHERE status = 'running')
        + (SELECT count(*) FROM mails WHERE sent_at IS NULL))::int AS open`);
    if (open === 0) return;
    if (open < fewest) [fewest, shrankAt] = [open, Date.now()];
    await sleep(1000);
  }
}

/** A change of interval closes the open window, which saves waiting for the clock. */
async function closeWindows(site: Site, endpoints: DrillEndpoint[]) {
  for (const { id } of endpoints.filter(({ mode }) => mode === 'summary')) {
    await site.api('PATCH', `/endpoints/${id}`, { summary_minutes: 2 });
  }
}

export async function runDrill(plan: DrillPlan) {
  const random = seededRandom(`faults ${plan.seed}`);
  const customers = await startCustomers(plan.seed);
  const site = await startSite({ origins: [customers.origin], webs: 2, workers: 3 });
  let outbox: Outbox | undefined;
  try {
    outbox = await startOutbox(site, plan.seed);
    const endpoints = await customers.enroll(site, plan.cappedPlan);
    const faults = createFaults(site, endpoints, random);
    const publisher = startPublisher(site, outbox, plan.seed, plan.eventsPerSecond);
    const finishOwners = startOwners(site, endpoints);
    const finishOnCall = startOnCall(site, publisher, endpoints, plan.seed);
    const finishReaders = startReaders(site, endpoints, plan.seed);

    // The deploy comes first, so that no other fault can be why its deliveries are repeated.
    await sleep(2000);
    await faults.rollingDeploy();
    const deployedAt = Date.now();
    await sleep(3000);

    await faults.stopMail(() => publisher.publishOne('dead'));
    for (let round = 0; round < plan.rounds; round += 1) {
      for (const fault of shuffled([...faults.unclean, outbox.killRelays], random)) {
        await fault();
        await sleep(1000);
      }
    }

    await publisher.finish(plan.events);
    const [owners, onCall] = await Promise.all([finishOwners(), finishOnCall()]);
    const { resends, moves, recovered } = owners;
    const { incidents, replays } = onCall;
    await closeWindows(site, endpoints);
    await settle(site);
    const readersSurprises = await finishReaders();

    const parts = [...site.webs, ...site.workers, ...outbox.relays];
    return {
      ...(await readRecords(site, endpoints, incidents)),
      endpoints,
      deployedAt,
      acknowledged: publisher.acknowledged,
      surprises: [publisher.surprises, owners.surprises, onCall.surprises, readersSurprises].flat(),
      outbox: outbox.counts,
      resends,
      moves,
      incidents,
      replays,
      deeds: { recovered, resent: resends.length, moved: moves.length },
      crashes: faults.crashes,
      outages: faults.outages,
      deployExitCodes: faults.deployExitCodes,
      deadProcesses: parts.filter(({ hasEnded }) => hasEnded()).map(({ logs }) => logs()),
      pauseMails: site.mail.messagesTo(ownerOf('dead')),
      logs: site.installation.logs(),
    };
  } finally {
    await outbox?.close();
    await site.close();
    await customers.close();
  }
}
