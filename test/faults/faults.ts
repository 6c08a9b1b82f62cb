// What goes wrong during a drill. Each fault resolves once its victim is back.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DrillEndpoint } from './receiving';
import type { Site } from './site';

/** Requests that a victim had already written may still arrive within this time. */
const IN_TRANSIT_MS = 1000;
const GIVE_UP_MS = 45_000;
/** Longer than the silence after which a worker is given up for dead. */
const FREEZE_MS = 12_000;

export interface Outage {
  fault: 'killed' | 'frozen' | 'silent';
  /** Until the last of the watched endpoints got a request again. */
  seconds: number;
}

/** The time of a fault that can part a worker from what it has sent and not yet recorded. */
export interface Crash {
  fault: string;
  from: number;
  to: number;
}

export function createFaults(site: Site, endpoints: DrillEndpoint[], random: () => number) {
  const { installation, webs, workers } = site;
  const outages: Outage[] = [];
  const crashes: Crash[] = [];
  const deployExitCodes: (number | null)[] = [];
  // Those that get a request at least every second or so, whatever their receiver does.
  const watched = endpoints.filter(({ organization, temper, mode }) => {
    if (!/^(steady|flaky)-/.test(organization)) return false;
    return mode === 'event' || (mode === 'batch' && temper === 'steady');
  });

  async function replaceWorker(index: number) {
    workers[index] = await installation.startWorker();
  }

  async function replaceWeb(index: number) {
    webs[index] = await installation.startWeb({ port: webs[index].port });
  }

  /** A fault that struck an idle worker would prove nothing. */
  async function findBusiestWorker() {
    for (;;) {
      const before = await Promise.all(workers.map(site.attemptsMadeBy));
      await sleep(1000);
      const after = await Promise.all(workers.map(site.attemptsMadeBy));
      const growth = after.map((count, index) => count - before[index]);
      if (Math.max(...growth) > 0) return growth.indexOf(Math.max(...growth));
    }
  }

  async function measureOutage(fault: Outage['fault'], struckAt: number) {
    const isServed = ({ lastRequestAt }: DrillEndpoint) => lastRequestAt > struckAt + IN_TRANSIT_MS;
    while (!watched.every(isServed) && Date.now() < struckAt + GIVE_UP_MS) await sleep(100);
    outages.push({ fault, seconds: (Date.now() - struckAt) / 1000 });
  }

  async function rollingDeploy() {
    for (const [index, web] of webs.entries()) {
      deployExitCodes.push(await web.stop('SIGTERM'));
      await replaceWeb(index);
    }
    for (const [index, worker] of workers.entries()) {
      deployExitCodes.push(await worker.stop('SIGTERM'));
      await replaceWorker(index);
    }
  }

  async function killWorker() {
    const index = await findBusiestWorker();
    const struckAt = Date.now();
    await workers[index].stop('SIGKILL');
    await Promise.all([measureOutage('killed', struckAt), replaceWorker(index)]);
  }

  async function freezeWorker() {
    const { child } = workers[await findBusiestWorker()];
    child.kill('SIGSTOP');
    await Promise.all([measureOutage('frozen', Date.now()), sleep(FREEZE_MS)]);
    child.kill('SIGCONT');
  }

  async function killWeb() {
    const index = Math.floor(random() * webs.length);
    await webs[index].stop('SIGKILL');
    await replaceWeb(index);
  }

  async function crashPostgres() {
    await site.postgres.halt('immediate');
    await sleep(1000 + 2000 * random());
    await site.postgres.resume();
  }

  async function cutConnections() {
    for (let cuts = 0; cuts < 5; cuts += 1) {
      await site.sql(`
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`);
      await sleep(500 * random());
    }
  }

  /** As after a failover: nothing is closed, and no open connection is ever answered again. */
  async function silenceConnections() {
    site.proxy.silenceOpenConnections();
    await measureOutage('silent', Date.now());
  }

  const asCrash = (fault: () => Promise<void>) => async () => {
    const from = Date.now();
    await fault();
    crashes.push({ fault: fault.name, from, to: Date.now() });
  };

  /** It is back only once a mail, which `causeMail` leads to, has been tried in vain. */
  async function stopMail(causeMail: () => void) {
    await site.mail.stop();
    causeMail();
    const deadline = Date.now() + GIVE_UP_MS;
    const tried = 'SELECT FROM mails WHERE last_error IS NOT NULL';
    while ((await site.sql(tried)).length === 0 && Date.now() < deadline) await sleep(250);
    await site.mail.restart();
  }

  return {
    rollingDeploy,
    stopMail,
    unclean: [
      ...[killWorker, freezeWorker, crashPostgres, silenceConnections].map(asCrash),
      killWeb,
      cutConnections,
    ],
    crashes,
    outages,
    deployExitCodes,
  };
}
