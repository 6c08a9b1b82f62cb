import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { errorCode } from '@/lib/platform/read-error';

/** Below the ports that the kernel hands out, and above the last that fetch() refuses. */
const FIRST_PORT = 11_000;
const PORTS_PER_WORKER = 2000;

const ownFirstPort = FIRST_PORT + (Number(process.env.VITEST_POOL_ID ?? 0) % 10) * PORTS_PER_WORKER;
// Two runs on one machine are unlikely to start at the same place.
let turn = randomInt(PORTS_PER_WORKER);

async function isFree(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (errorCode(error) === 'EADDRINUSE') return false;
    throw error;
  }
  await once(server.close(), 'close');
  return true;
}

/**
 * A port for a program that takes a while to listen on it, or that is restarted. Each test worker
 * has a range of its own, so no test that runs meanwhile is given the same one.
 */
export async function reservePort(): Promise<number> {
  for (;;) {
    turn += 1;
    const port = ownFirstPort + (turn % PORTS_PER_WORKER);
    if (await isFree(port)) return port;
  }
}
