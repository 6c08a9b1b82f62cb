import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { MINUTE, SECOND } from '@/lib/values/time';

/** Below the 60 s after which common load balancers drop an idle connection. */
const IDLE_MS = 30 * SECOND;
/** A busy socket would otherwise never notice that its name has moved. */
const MAX_AGE_MS = 5 * MINUTE;
const MAX_IDLE_PER_ORIGIN = 256;
const MAX_KEPT_SOCKETS = 4096;
const MAX_TLS_SESSIONS = 2048;

export interface Pool {
  reusing: http.Agent;
  /** Opens a connection for each request. */
  fresh: http.Agent;
}

export interface Pools {
  http: Pool;
  https: Pool;
  close(): void;
}

/** Bounds the age and the number of kept sockets. Node's own bound would queue requests. */
function boundKeptSockets(agent: http.Agent): http.Agent {
  const keptSince = new Map<Duplex, number>();
  const keepSocketAlive = agent.keepSocketAlive.bind(agent);

  agent.keepSocketAlive = (socket) => {
    const since = keptSince.get(socket);
    if (since === undefined) {
      if (keptSince.size >= MAX_KEPT_SOCKETS) return false;
      keptSince.set(socket, performance.now());
      socket.once('close', () => keptSince.delete(socket));
    } else if (performance.now() - since > MAX_AGE_MS) {
      return false;
    }
    return keepSocketAlive(socket);
  };
  return agent;
}

/** Without `ca`, Node's authorities and those in NODE_EXTRA_CA_CERTS are trusted. */
export function createPools(ca?: string): Pools {
  // Node would otherwise build a context for every connection.
  const tls = { secureContext: createSecureContext({ ca }), rejectUnauthorized: true };
  const reuse = { keepAlive: true, timeout: IDLE_MS, maxFreeSockets: MAX_IDLE_PER_ORIGIN };
  const reusingTls = new https.Agent({ ...tls, ...reuse, maxCachedSessions: MAX_TLS_SESSIONS });

  const plain = { reusing: boundKeptSockets(new http.Agent(reuse)), fresh: new http.Agent() };
  const secure = { reusing: boundKeptSockets(reusingTls), fresh: new https.Agent(tls) };
  return {
    http: plain,
    https: secure,
    close() {
      for (const agent of [plain.reusing, plain.fresh, secure.reusing, secure.fresh]) {
        agent.destroy();
      }
    },
  };
}
