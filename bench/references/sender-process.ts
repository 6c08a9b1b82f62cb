// The senders that Postbode is measured beside. Each has the settings that were fastest for it.
import { Logger, run as runGraphileWorker } from 'graphile-worker';
import pg from 'pg';
import { PgBoss } from 'pg-boss';
import { answerQuestions } from '../rig/answer-questions';
import {
  createSend,
  deliverOne,
  deliverSet,
  readAllSql,
  type Outgoing,
  type Send,
} from './deliver';
import { BOSS_SCHEMA, QUEUE } from './queues';

export type SenderName = keyof typeof senders;

export interface Order {
  sender: SenderName;
  databaseUrl: string;
  origins: string[];
}

interface Tools {
  databaseUrl: string;
  pool: pg.Pool;
  send: Send;
}

const CONNECTIONS = 64;
const DATABASE_CONNECTIONS = 16;

/** Reads all before it starts, and records nothing. */
async function wire({ pool, send }: Tools): Promise<void> {
  const { rows } = await pool.query<Outgoing>(`${readAllSql} ORDER BY delivery.id`);
  const waiting = rows.values();
  async function keepSending(): Promise<void> {
    for (const delivery of waiting) await send(delivery);
  }
  for (let connection = 0; connection < CONNECTIONS; connection += 1) void keepSending();
}

async function workOnPgBoss(
  url: string,
  batchSize: number,
  handle: (ids: string[]) => Promise<unknown>,
): Promise<void> {
  const boss = new PgBoss({ connectionString: url, schema: BOSS_SCHEMA });
  await boss.start();
  const options = {
    batchSize,
    localConcurrency: 3,
    burstWhenBatchFull: true,
  };
  await boss.work<{ id: string }>(QUEUE, options, (jobs) =>
    handle(jobs.map(({ data }) => data.id)),
  );
}

function pgBoss({ databaseUrl, pool, send }: Tools): Promise<void> {
  return workOnPgBoss(databaseUrl, 100, (ids) =>
    Promise.all(ids.map((id) => deliverOne(pool, send, id))),
  );
}

function pgBossInSets({ databaseUrl, pool, send }: Tools): Promise<void> {
  return workOnPgBoss(databaseUrl, 50, (ids) => deliverSet(pool, send, ids));
}

async function graphileWorker({ databaseUrl, pool, send }: Tools): Promise<void> {
  await runGraphileWorker({
    connectionString: databaseUrl,
    concurrency: CONNECTIONS,
    logger: new Logger(() => () => undefined),
    preset: {
      worker: { localQueue: { size: 500 }, completeJobBatchDelay: 50, failJobBatchDelay: 50 },
    },
    taskList: { [QUEUE]: (job) => deliverOne(pool, send, (job as { id: string }).id) },
  });
}

const senders = { wire, pgBoss, graphileWorker, pgBossInSets };

answerQuestions(({ sender, databaseUrl, origins }: Order) => {
  const pool = new pg.Pool({ connectionString: databaseUrl, max: DATABASE_CONNECTIONS });
  return senders[sender]({ databaseUrl, pool, send: createSend(origins) });
});
