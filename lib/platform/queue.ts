import { PgBoss, type Queue as QueueDefinition } from 'pg-boss';
import type pg from 'pg';
import type { Pools } from './database/pools';
import { queueConnection, queueConnectionOver } from './database/queue-connection';
import type { Logger } from './logger';

export type JobName = 'shard' | 'summarize' | 'mail' | 'operation' | 'erase' | 'prune';

/** A job whose holder has been silent this long is taken from it. It is pg-boss's minimum. */
const HEARTBEAT_SECONDS = 10;

/**
 * Our tables say what is to be done, and these jobs only wake a worker to look. So one per key is
 * enough, and none is retried: each worker's round sends another while work is left.
 */
const wakeUp = {
  policy: 'exclusive',
  retryLimit: 0,
  heartbeatSeconds: HEARTBEAT_SECONDS,
  expireInSeconds: 3600,
  deleteAfterSeconds: 60,
} as const;

const queues: Record<JobName, Omit<QueueDefinition, 'name'>> = {
  // Held for as long as a worker serves the shard. When it expires, the holder takes it anew.
  shard: { ...wakeUp, expireInSeconds: 12 * 3600 },
  summarize: { ...wakeUp, notify: true },
  mail: { ...wakeUp, notify: true },
  operation: { ...wakeUp, notify: true },
  prune: wakeUp,
  erase: { retryLimit: 1000, retryDelay: 30, heartbeatSeconds: HEARTBEAT_SECONDS, notify: true },
};

export interface Queue {
  boss: PgBoss;
  /**
   * Call it after the commit: a job sent sooner could run before its work is visible. It never
   * rejects, as a lost wake-up only costs the time until the worker's next round.
   */
  wake(job: 'summarize' | 'mail' | 'operation', key?: string): Promise<void>;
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
    // With the defaults, a dead worker would keep its shards for minutes.
    superviseIntervalSeconds: 4,
    monitorIntervalSeconds: 4,
    maintenanceIntervalSeconds: 60,
  });
  boss.on('error', (err) => log.warn({ err }, 'The job queue reported an error'));

  const warnOfLostWakeUp = (err: unknown): void => log.warn({ err }, 'A wake-up was lost');

  return {
    boss,
    async wake(job, key = job) {
      await boss.send(job, { key }, { singletonKey: key }).catch(warnOfLostWakeUp);
    },
    close: () => boss.stop(),
  };
}
