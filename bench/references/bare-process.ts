// The unit of processor time: a signed POST with node:https, and nothing else.
// It uses none of Postbode's code, so that the unit stays the same when Postbode changes.
import { createHmac } from 'node:crypto';
import { Agent, request } from 'node:https';
import { createSecureContext } from 'node:tls';
import { answerQuestions } from '../rig/answer-questions';
import { flatOut } from '../rig/load';
import { sampleEvent } from '../rig/sample-events';

export interface BareOrder {
  url: string;
  secret: string;
  count: number;
  /** Whether each POST makes a connection of its own, with a full handshake. */
  isNew: boolean;
}

export interface BareTiming {
  /** The processor time of one POST. */
  micros: number;
  /** How long all of them took. */
  elapsedMs: number;
}

const EVENT_ID = 'evt_0VfKq3Zs0000Yx2LmC8aTe';
const body = Buffer.from(JSON.stringify(sampleEvent('kennmarq', 'bare').data));
const secureContext = createSecureContext();

function headersFor(secret: string): Record<string, string> {
  const time = String(Math.floor(Date.now() / 1000));
  const sign = (prefix: string, encoding: 'hex' | 'base64'): string =>
    createHmac('sha256', secret).update(prefix).update(body).digest(encoding);
  return {
    'Content-Type': 'application/json',
    'User-Agent': 'Kennmarq-Webhooks/1',
    'Kennmarq-Signature': `t=${time},v1=${sign(`${time}.`, 'hex')}`,
    'Kennmarq-Event-Id': EVENT_ID,
    'Kennmarq-Event-Type': 'mark.completed',
    'webhook-id': EVENT_ID,
    'webhook-timestamp': time,
    'webhook-signature': `v1,${sign(`${EVENT_ID}.${time}.`, 'base64')}`,
  };
}

async function timePosts({ url, secret, count, isNew }: BareOrder): Promise<BareTiming> {
  const agent = new Agent({ keepAlive: !isNew, maxCachedSessions: 0, secureContext });
  const { hostname: host, port, pathname: path } = new URL(url);

  function post(): Promise<void> {
    const headers = headersFor(secret);
    return new Promise((resolve, reject) => {
      request({ agent, host, port, path, headers, method: 'POST' }, (response) => {
        response.resume().on('end', resolve);
      })
        .on('error', reject)
        .end(body);
    });
  }

  // These open the connections that are kept, outside the count.
  if (!isNew) await flatOut(500, post);
  const start = performance.now();
  const before = process.cpuUsage();
  await flatOut(count, post);
  const { user, system } = process.cpuUsage(before);
  const elapsedMs = performance.now() - start;
  agent.destroy();
  return { micros: (user + system) / count, elapsedMs };
}

answerQuestions(timePosts);
