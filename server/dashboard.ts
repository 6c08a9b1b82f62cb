import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { exportVariables } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { packageRoot } from '@/lib/platform/package-root';
import type { Context } from '@/lib/context';
import type { Handler } from './http/listen';

export interface Dashboard {
  handle: Handler;
  close(): Promise<void>;
}

/** Whatever a proxy or a client says of the address, PUBLIC_URL is the one that counts. */
function forwardedHeaders(publicUrl: string): Record<string, string> {
  const { host, port, protocol } = new URL(publicUrl);
  const isHttps = protocol === 'https:';
  return {
    'x-forwarded-host': host,
    'x-forwarded-proto': isHttps ? 'https' : 'http',
    'x-forwarded-port': port || (isHttps ? '443' : '80'),
  };
}

function ownOrigin(host: string, port: number): string {
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}

export function requireBuiltDashboard(): void {
  if (existsSync(join(packageRoot(), '.next', 'BUILD_ID'))) return;
  throw new SetupError('The dashboard is not built yet. Run: npm run build');
}

/** Starts Next inside this process. `port` is the one that the web server listens on. */
export async function startDashboard(
  ctx: Context,
  { port, dev }: { port: number; dev: boolean },
): Promise<Dashboard> {
  // Next's bundle has its own copy of our modules, and finds the one context here.
  Object.assign(globalThis, { [Symbol.for('postbode.context')]: ctx });
  exportVariables({
    NODE_ENV: dev ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    AUTH_URL: ctx.config.publicUrl,
    // Next fetches the page that an action redirects to. Left to itself, it would try TLS on our port.
    __NEXT_PRIVATE_ORIGIN: ownOrigin(ctx.config.host, port),
  });

  // Imported only now, as Next and React read NODE_ENV when they load.
  const { default: next } = await import('next');
  const app = next({
    dir: packageRoot(),
    dev,
    webpack: true,
    hostname: 'localhost',
    port,
    // Next listens for upgrades, which only hot reloading needs. On our server it would take, and
    // never answer, each API call that offers `Upgrade: h2c`. So it gets one that never listens.
    httpServer: dev ? undefined : createServer(),
  });
  await app.prepare();

  const handleInNext = app.getRequestHandler();
  const forwarded = forwardedHeaders(ctx.config.publicUrl);
  return {
    handle(request, response) {
      Object.assign(request.headers, forwarded);
      return handleInNext(request, response);
    },
    close: () => app.close(),
  };
}
