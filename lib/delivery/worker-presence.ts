// Which workers are alive. These times come from the database's clock, as the workers compare
// them with each other and their own clocks may differ.
import { takeTurn } from '@/lib/access';
import type { Context } from '@/lib/context';
import { notifyOperators } from '@/lib/notifications';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { HOUR } from '@/lib/values/time';

/** A worker reports every second. Its shards are taken from it after about as long a silence. */
export const isAliveSql = Prisma.sql`seen_at > now() - interval '12 seconds'`;

export type WorkerIdentity = Pick<Row.WorkerPresence, 'id' | 'host' | 'startedAt'>;

/** Tells the others, the overview and `postbode doctor` of this worker. Returns how many are alive. */
export async function reportPresence(
  ctx: Context,
  { id, host, startedAt }: WorkerIdentity,
  networkDownSince: Date | null = null,
): Promise<number> {
  const [row] = await ctx.prepared.$queryRaw<{ others: number }[]>`
    WITH reported AS (
      INSERT INTO worker_presences (id, host, sends_mail, started_at, seen_at, network_down_since)
      VALUES (${id}::uuid, ${host}, ${ctx.config.smtpUrl !== null}, ${startedAt}, now(), ${networkDownSince})
      ON CONFLICT (id) DO UPDATE SET seen_at = now(), network_down_since = excluded.network_down_since
    )
    SELECT count(*)::int AS others FROM worker_presences WHERE id <> ${id}::uuid AND ${isAliveSql}`;
  return 1 + (row?.others ?? 0);
}

export async function withdrawPresence(ctx: Context, worker: WorkerIdentity): Promise<void> {
  await ctx.db.workerPresence.deleteMany({ where: { id: worker.id } });
}

/** Several workers can lose the same network, and a bad line can come and go. */
export async function tellOfNetworkDown(
  ctx: Context,
  host: string,
  since: Date,
  proxyFault?: string,
): Promise<void> {
  if (proxyFault) ctx.log.error({ since, reason: proxyFault }, 'Deliveries wait for the proxy');
  else ctx.log.error({ since }, 'No endpoint answers, so our own network seems to be down');
  if (!(await takeTurn(ctx, 'network down', { limit: 1, perMs: HOUR }))) return;
  const mail = { kind: 'network_down', host, since: since.toISOString(), proxyFault } as const;
  await notifyOperators(ctx.db, mail, ctx.clock.now());
}
