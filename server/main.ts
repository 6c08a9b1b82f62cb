import type { Context } from '@/lib/context';
import { requireBuiltDashboard, startDashboard, type Dashboard } from './dashboard';
import type { Check } from './health';
import { listen, type RunningServer } from './http/listen';
import { createWebHandler } from './web-handler';

export interface WebOptions {
  /** Whether the database is migrated and reachable. Asked anew for each /readyz. */
  isReady: Check;
  /** Compiles the dashboard on demand, instead of serving its build. */
  dev?: boolean;
}

/**
 * The web process. Next takes more memory than all the rest, and a process that only serves the API
 * never needs it, so it starts when the first page is asked for.
 */
export async function startWeb(
  ctx: Context,
  { isReady, dev = false }: WebOptions,
): Promise<RunningServer> {
  if (!dev) requireBuiltDashboard();
  let starting: Promise<Dashboard> | undefined;
  const stopping = new AbortController();

  const handler = createWebHandler(ctx, {
    isReady,
    stopping: stopping.signal,
    async handlePage(request, response) {
      starting ??= startDashboard(ctx, { port: server.port, dev });
      await (await starting).handle(request, response);
    },
  });
  const server = await listen(handler, { ...ctx.config, log: ctx.log });

  return {
    port: server.port,
    async stop() {
      stopping.abort();
      await server.stop();
      // A failure to start was logged with the request that met it.
      const dashboard = await starting?.catch(() => undefined);
      await dashboard?.close();
    },
  };
}
