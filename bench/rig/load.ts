// The vendor's backend.
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { nthEvent, type Customers } from './customers';

const agent = new Agent({ keepAlive: true, timeout: 2000 });

export function post(port: number, token: string, path: string, body: string): Promise<void> {
  const headers = { Authorization: `Bearer ${token}` };
  const options = { agent, port, headers, host: '127.0.0.1', method: 'POST' };
  return new Promise((resolve, reject) => {
    const sent = request({ ...options, path: `/api/v1${path}` }, (response) => {
      const { statusCode = 0 } = response;
      if (statusCode >= 300) reject(new Error(`${path} answered ${statusCode}.`));
      response.resume().on('end', resolve);
    });
    sent.on('error', reject).end(body);
  });
}

function publishOne(port: number, customers: Customers, index: number): Promise<void> {
  return post(port, customers.token, '/events', JSON.stringify(nthEvent(customers, index)));
}

/** Each connection publishes an event as soon as its last was answered. Returns events a second. */
export async function publishFlatOut(
  port: number,
  customers: Customers,
  { connections, seconds }: { connections: number; seconds: number },
): Promise<number> {
  const start = performance.now();
  let sent = 0;
  async function keepPublishing(): Promise<void> {
    while (performance.now() < start + seconds * 1000) {
      sent += 1;
      await publishOne(port, customers, sent);
    }
  }
  await Promise.all(Array.from({ length: connections }, keepPublishing));
  return (1000 * sent) / (performance.now() - start);
}

/** Publishes by the clock, however slowly the answers come. Returns how many events it sent. */
export async function publishSteadily(
  port: number,
  customers: Customers,
  perSecond: number,
  until: Promise<unknown>,
): Promise<number> {
  let isOver = false;
  const ending = until.finally(() => (isOver = true));
  const start = performance.now();
  const requests: Promise<void>[] = [];
  while (!isOver) {
    requests.push(publishOne(port, customers, requests.length));
    const wait = start + (1000 * requests.length) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
  }
  await Promise.all([ending, ...requests]);
  return requests.length;
}
