import { PgBoss, type Queue as QueueDefinition } from 'pg-boss';
import { coalesce } from './coalesce';
import { connectionSettings } from './database';
import type { Logger } from './logger';

export type JobName = 'lane' | 'summarize' | 'mail' | 'recover' | 'erase' | 'prune';

/** Carries the ids of the endpoints whose lanes have news, separated by commas. */
export const LANE_CHANNEL = 'postbode_lanes';
/** A notification holds 8,000 bytes. */
const IDS_PER_NOTIFICATION = 200;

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
export async function migrateQueue(url: string): Promise<void> {
  const boss = new PgBoss({
    connectionString: url,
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
export function createQueue(url: string, log: Logger, { isWorker }: { isWorker: boolean }): Queue {
  const { options, application_name, connectionTimeoutMillis } = connectionSettings(url);
  const boss = new PgBoss({
    connectionString: url,
    options,
    application_name,
    connectionTimeoutMillis,
    max: 4,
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

  async function sendWakeUps(ids: string[]): Promise<void> {
    await boss.insert(
      'lane',
      ids.map((endpointId) => ({ singletonKey: endpointId, data: { endpointId } })),
    );

    const payloads: string[] = [];
    for (let start = 0; start < ids.length; start += IDS_PER_NOTIFICATION) {
      payloads.push(ids.slice(start, start + IDS_PER_NOTIFICATION).join(','));
    }
    await boss
      .getDb()
      .executeSql('SELECT pg_notify($1, ids) FROM unnest($2::text[]) ids', [
        LANE_CHANNEL,
        payloads,
      ]);
  }

  const wakeTogether = coalesce(async (calls: (readonly string[])[]) => {
    // Sorted, so that two inserts cannot each wait for a key of the other.
    const ids = [...new Set(calls.flat())].sort();
    if (ids.length > 0) await sendWakeUps(ids);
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
