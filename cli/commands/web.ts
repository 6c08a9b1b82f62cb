import { setFlagsFromString } from 'node:v8';
import { readSettings } from '@/lib/config';
import { createContext } from '@/lib/runtime';
import { isReachable } from '@/lib/installation';
import { startWeb } from '@/server/main';
import { deployedConfig } from '../database';
import { runUntilStopped, shutDown, waitForDatabase } from '../life-cycle';

export async function web(stopping: AbortSignal, { dev = false } = {}): Promise<void> {
  // Little here lives longer than a request, so the heap needs little room to grow between collections.
  setFlagsFromString('--heap-growing-percent=30');
  // Optimizing Prisma's query compiler, which is WebAssembly, takes up to 50 MB that is not given back.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  const ctx = createContext(await deployedConfig(readSettings()), 'web');
  let hasStarted = false;
  const isReady = async (): Promise<boolean> => hasStarted && (await isReachable(ctx));

  const server = await startWeb(ctx, { isReady, dev });
  try {
    hasStarted = await waitForDatabase(ctx, stopping);
    if (!hasStarted) return;
    ctx.log.info({ url: ctx.config.publicUrl, port: server.port }, 'The web process is ready');
    await runUntilStopped(ctx, stopping);
  } finally {
    await shutDown(ctx, () => server.stop());
  }
}
