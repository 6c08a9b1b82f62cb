import type { Context } from '@/lib/context';
import { startDashboard, type Dashboard } from './dashboard';
import type { Check } from './health';
import { listen, type RunningServer } from './http/listen';
import { createWebHandler } from './web-handler';

export interface WebOptions {
  /** Whether the database is migrated and reachable. Asked anew for each /readyz. */
  isReady: Check;
  /** Compiles the dashboard on demand, instead of serving its build. */
  dev?: boolean;
}

/** The web process: the API and the operator's paths on node:http, and all else in Next. */
export async function startWeb(
  ctx: Context,
  { isReady, dev = false }: WebOptions,
): Promise<RunningServer> {
  const handler = createWebHandler(ctx, {
    isReady,
    handlePage: async (request, response) => (await starting).handle(request, response),
  });
  const server = await listen(handler, { ...ctx.config, log: ctx.log });
  const starting: Promise<Dashboard> = startDashboard(ctx, { port: server.port, dev });

  try {
    const dashboard = await starting;
    return {
      port: server.port,
      async stop() {
        await server.stop();
        await dashboard.close();
      },
    };
  } catch (error) {
    await server.stop();
    throw error;
  }
}
