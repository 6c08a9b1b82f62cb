// Some things, such as a log line, are true only once a transaction has committed, and are known
// deep inside it.
import type { Database, Queryable } from './database';

export type AfterCommit = (tx: Queryable, run: () => void) => void;

/** From now on the transactions of `db` run what they are given, unless they roll back. */
export function watchCommits(db: Database): AfterCommit {
  const waiting = new WeakMap<Queryable, (() => void)[]>();
  const transact = db.$transaction.bind(db);

  async function transactAndRun<Result>(
    work: (tx: Queryable) => Promise<Result>,
    options?: Parameters<typeof transact>[1],
  ): Promise<Result> {
    // Prisma also takes a list of queries, which runs no code of ours.
    if (typeof work !== 'function') return transact<Result>(work, options);

    const runs: (() => void)[] = [];
    const result = await transact((tx) => {
      waiting.set(tx, runs);
      return work(tx);
    }, options);
    for (const run of runs) run();
    return result;
  }

  Object.assign(db, { $transaction: transactAndRun });
  return (tx, run) => waiting.get(tx)?.push(run);
}
