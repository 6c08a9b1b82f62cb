// The vendor's backend. It reaches loopback only.
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { readMessages } from './read-messages';

export const CONNECTIONS = 64;
/** Shorter than any server keeps an idle connection, so that none is closed under a request. */
const IDLE_MS = 2000;

/** Publishes the event, or the bulk, with this number. */
export type Publish = (index: number) => Promise<void>;

/** Resolves to the status of the answer. Each further header ends with its line break. */
export type Post = (path: string, body: string | Buffer, moreHeaders?: string) => Promise<number>;

interface Connection {
  socket: Socket;
  waiting: { resolve(status: number): void; reject(error: Error): void } | null;
}

/** Opens a connection whenever all that it has are busy. */
export function createPost(port: number, token: string): Post {
  const idle: Connection[] = [];
  const headers =
    `Host: 127.0.0.1:${port}\r\nAuthorization: Bearer ${token}\r\n` +
    'Content-Type: application/json\r\n';

  function open(): Connection {
    const socket = connect({ host: '127.0.0.1', port, noDelay: true, timeout: IDLE_MS });
    const connection: Connection = { socket, waiting: null };
    readMessages(socket, (head) => {
      connection.waiting?.resolve(Number(head.split(' ', 2)[1]));
      connection.waiting = null;
      idle.push(connection);
    });
    socket.on('timeout', () => {
      if (connection.waiting === null) socket.destroy();
    });
    socket.on('error', (error) => connection.waiting?.reject(error));
    socket.on('close', () => connection.waiting?.reject(new Error('A request got no answer.')));
    return connection;
  }

  function take(): Connection {
    while (idle.at(-1)?.socket.writable === false) idle.pop();
    return idle.pop() ?? open();
  }

  return (path, body, moreHeaders = '') =>
    new Promise((resolve, reject) => {
      const connection = take();
      connection.waiting = { resolve, reject };
      const length = `Content-Length: ${Buffer.byteLength(body)}`;
      const head = `POST /api/v1${path} HTTP/1.1\r\n${headers}${moreHeaders}${length}\r\n\r\n`;
      if (typeof body === 'string') {
        connection.socket.write(head + body);
      } else {
        connection.socket.write(head);
        connection.socket.write(body);
      }
    });
}

export async function accepted(answer: Promise<number>): Promise<void> {
  const status = await answer;
  if (status >= 300) throw new Error(`A publish was answered with ${status}.`);
}

/** Does `count` pieces of work, `width` at a time, each as soon as an earlier one has ended. */
export async function flatOut(
  count: number,
  work: (index: number) => Promise<unknown>,
  width = CONNECTIONS,
): Promise<void> {
  let begun = 0;
  async function keepWorking(): Promise<void> {
    while (begun < count) {
      begun += 1;
      await work(begun - 1);
    }
  }
  await Promise.all(Array.from({ length: width }, keepWorking));
}

/** Publishes by the clock, however slowly the answers come. Returns how many events it sent. */
export async function publishSteadily(
  publish: Publish,
  perSecond: number,
  until: Promise<unknown>,
): Promise<number> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  until.then(stop, stop);

  const start = performance.now();
  const requests: Promise<void>[] = [];
  while (!stopping.signal.aborted) {
    const request = publish(requests.length);
    request.catch(stop);
    requests.push(request);
    const wait = start + (1000 * requests.length) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
  }
  await Promise.all([until, ...requests]);
  return requests.length;
}
