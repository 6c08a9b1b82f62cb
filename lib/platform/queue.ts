import { PgBoss, type Queue as QueueDefinition } from 'pg-boss';
import { coalesce } from './coalesce';
import type pg from 'pg';
import type { Pools } from './database/pools';
import { queueConnection, queueConnectionOver } from './database/queue-connection';
import type { Logger } from './logger';

export type JobName = 'lane' | 'summarize' | 'mail' | 'recover' | 'erase' | 'prune';

/** Carries the ids of the endpoints whose lanes have news, separated by commas. */
export const LANE_CHANNEL = 'postbode_lanes';
/** Carries the id of an endpoint that has been changed, paused or deleted. */
export const REVISION_CHANNEL = 'postbode_revisions';
/** A notification holds 8,000 bytes. */
const IDS_PER_NOTIFICATION = 200;

/** A lane stays this long with nothing to do. */
export const LINGER_MS = 2000;
/** So for a while after a wake-up it needs no other job, and a notification is enough. */
const SURELY_AWAKE_MS = LINGER_MS / 4;

/** A job whose holder has been silent this long is taken from it. It is pg-boss's minimum. */
export const HEARTBEAT_SECONDS = 10;

/**
 * Our tables say what is to be done, and these jobs only wake a worker to look. So one per key is
 * enough, and none is retried: the sweep sends another while work is left.
 */
const wakeUp = {
  policy: 'exclusive',
  retryLimit: 0,
  heartbeatSeconds: HEARTBEAT_SECONDS,
  expireInSeconds: 3600,
  deleteAfterSeconds: 60,
} as const;

const queues: Record<JobName, Omit<QueueDefinition, 'name'>> = {
  lane: wakeUp,
  summarize: { ...wakeUp, notify: true },
  mail: { ...wakeUp, notify: true },
  recover: { ...wakeUp, notify: true },
  prune: wakeUp,
  erase: { retryLimit: 1000, retryDelay: 30, heartbeatSeconds: HEARTBEAT_SECONDS, notify: true },
};

export interface Queue {
  boss: PgBoss;
  /**
   * Call these after the commit: a job sent sooner could run before its work is visible. They
   * never reject, as a lost wake-up only costs the time until the next sweep.
   */
  wakeLanes(endpointIds: readonly string[]): Promise<void>;
  wake(job: 'summarize' | 'mail' | 'recover', key?: string): Promise<void>;
  /** Lets the wake-ups that are under way go out first. */
  close(): Promise<void>;
}

/** Installs or upgrades pg-boss's own tables, and our queues in them. */
export async function migrateQueue(client: pg.Client, schema: string): Promise<void> {
  const boss = new PgBoss({
    ...queueConnectionOver(client, schema),
    supervise: false,
    schedule: false,
    registerInstance: false,
  });
  try {
    await boss.start();
    for (const [name, definition] of Object.entries(queues)) {
      await boss.createQueue(name, definition);
    }
  } finally {
    await boss.stop();
  }
}

/** Only a worker supervises jobs, runs the cron and listens. */
export function createQueue(pools: Pools, log: Logger, { isWorker }: { isWorker: boolean }): Queue {
  const boss = new PgBoss({
    ...queueConnection(pools),
    migrate: false,
    registerInstance: false,
    supervise: isWorker,
    schedule: isWorker,
    useListenNotify: isWorker,
    // With the defaults, a dead worker would keep its lanes for minutes.
    superviseIntervalSeconds: 4,
    monitorIntervalSeconds: 4,
    maintenanceIntervalSeconds: 60,
  });
  boss.on('error', (err) => log.warn({ err }, 'The job queue reported an error'));

  const warnOfLostWakeUp = (err: unknown): void => log.warn({ err }, 'A wake-up was lost');

  const wokenAt = new Map<string, number>();

  /** Forgets the lanes that were woken too long ago. The map is in the order of waking. */
  function expireWakeUps(now: number): void {
    for (const [id, at] of wokenAt) {
      if (now - at < SURELY_AWAKE_MS) return;
      wokenAt.delete(id);
    }
  }

  async function insertLaneJobs(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    // Sorted, so that two inserts cannot each wait for a key of the other.
    const jobs = ids.toSorted().map((id) => ({ singletonKey: id, data: { endpointId: id } }));
    await boss.insert('lane', jobs);
  }

  async function notifyLanes(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const payloads: string[] = [];
    for (let start = 0; start < ids.length; start += IDS_PER_NOTIFICATION) {
      payloads.push(ids.slice(start, start + IDS_PER_NOTIFICATION).join(','));
    }
    const sql = 'SELECT pg_notify($1, ids) FROM unnest($2::text[]) ids';
    await boss.getDb().executeSql(sql, [LANE_CHANNEL, payloads]);
  }

  const wakeTogether = coalesce(async (calls: (readonly string[])[]) => {
    const ids = [...new Set(calls.flat())];
    const now = performance.now();
    expireWakeUps(now);
    const asleep = ids.filter((id) => !wokenAt.has(id));
    await insertLaneJobs(asleep);
    for (const id of asleep) wokenAt.set(id, now);
    await notifyLanes(ids);
    return calls.map(() => undefined);
  });

  return {
    boss,
    async wakeLanes(endpointIds) {
      if (endpointIds.length > 0) await wakeTogether(endpointIds).catch(warnOfLostWakeUp);
    },
    async wake(job, key = job) {
      await boss.send(job, { key }, { singletonKey: key }).catch(warnOfLostWakeUp);
    },
    async close() {
      await wakeTogether([]).catch(warnOfLostWakeUp);
      await boss.stop();
    },
  };
}
