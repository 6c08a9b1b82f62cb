import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@/lib/values/time';
import type { Logger } from '@/lib/platform/logger';
import { sendAnswer } from './answer';
import { errorAnswer } from './problem';

/** Longer than load balancers keep a connection idle, so that they never reuse one as we close it. */
const KEEP_ALIVE_MS = 75 * SECOND;
/** Within the 30 s that orchestrators usually allow after SIGTERM. */
const STOP_GRACE_MS = 25 * SECOND;
const STOP_POLL_MS = 20;

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface RunningServer {
  port: number;
  /** Takes no new connection, and resolves once the requests in hand are answered. */
  stop(): Promise<void>;
}

export async function listen(
  handle: Handler,
  { host, port, log }: { host: string; port: number; log: Logger },
): Promise<RunningServer> {
  // A request counts twice: its handler may outlast its client, and its answer its handler.
  let unfinished = 0;
  const finishOne = (): void => {
    unfinished -= 1;
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    unfinished += 2;
    response.on('close', finishOne);
    if (!server.listening) response.setHeader('Connection', 'close');
    try {
      await handle(request, response);
    } catch (error) {
      const answer = errorAnswer(log, error);
      if (response.headersSent) response.destroy();
      else sendAnswer(response, answer);
    }
    finishOne();
  }

  const server = createServer((request, response) => void serve(request, response));
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  await once(server.listen(port, host), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      server.close();
      const deadline = performance.now() + STOP_GRACE_MS;
      while (unfinished > 0 && performance.now() < deadline) await sleep(STOP_POLL_MS);
      server.closeAllConnections();
    },
  };
}
