import { expect, onTestFinished, test, vi } from 'vitest';
import type { Sender } from '@/lib/destinations/http/sender';
import { startSender } from './fixture';

const request = { headers: [], body: Buffer.from('{}') };

function targetAt(sender: Sender, url: string, timeoutMs = 60_000) {
  return sender.target({ url, customHeaders: {}, timeoutMs });
}

/** With the clock stopped, no answer is slow, however busy the machine is. */
function stopClock() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

test.each([
  [3, 1],
  [500, 16],
])('%i requests that are answered at once need at most %i connections', async (count, most) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  stopClock();

  await Promise.all(Array.from({ length: count }, () => post(`${receiver.origin}/`)));

  expect(receiver.requests).toHaveLength(count);
  expect(receiver.connections.total).toBeLessThanOrEqual(most);
});

test('a backlog gets more connections, though only one of its requests waits', async () => {
  const { sender, addReceiver } = await startSender();
  const receiver = await addReceiver();
  const target = targetAt(sender, `${receiver.origin}/`);
  stopClock();

  function sendNext() {
    const start = () => {
      if (receiver.connections.total > 1) return null;
      sendNext();
      return request;
    };
    target.post(start, { answers: true }).catch(() => {});
  }
  sendNext();

  await vi.waitUntil(() => receiver.connections.total > 1, 10_000);
  expect(receiver.requests.length).toBeGreaterThan(3);
});

test('slow answers get a connection each, and the next burst starts on those at once', async () => {
  const { sender, addReceiver } = await startSender();
  const held: (() => void)[] = [];
  const receiver = await addReceiver({
    respond(_, response) {
      held.push(() => response.end('a'.repeat(9000)));
      if (held.length === 60) for (const answer of held.splice(0)) answer();
    },
  });
  const target = targetAt(sender, `${receiver.origin}/`);
  const start = vi.fn(() => request);
  const burst = () => Array.from({ length: 60 }, () => target.post(start, { answers: true }));

  await Promise.all(burst());
  const second = burst();

  expect(start).toHaveBeenCalledTimes(120);
  expect(await Promise.all(second)).toMatchObject(Array(60).fill({ status: 200 }));
  expect(receiver.connections.total).toBe(60);
});

test('an endpoint that answers goes ahead of others at its origin that hang', async () => {
  const { sender, addReceiver } = await startSender();
  const receiver = await addReceiver({ respond: ({ path }) => (path === '/ok' ? 200 : undefined) });
  const started: string[] = [];
  function send(path: string, answers: boolean) {
    const start = () => {
      started.push(path);
      return request;
    };
    return targetAt(sender, receiver.origin + path).post(start, { answers });
  }

  for (let count = 0; count < 200; count += 1) send('/hang', false).catch(() => {});
  await vi.waitUntil(() => started.length > 0, { interval: 1 });
  const ahead = started.length;

  expect(await send('/ok', true)).toMatchObject({ status: 200 });
  expect(started.indexOf('/ok')).toBe(ahead);
});

test('handshakes that hang time out side by side', async () => {
  const { post, addRawServer } = await startSender();
  const sockets = new Set<unknown>();
  const origin = await addRawServer((socket) => sockets.add(socket), 'https');

  for (let count = 0; count < 3; count += 1) {
    post(`${origin}/`, { timeoutMs: 60_000 }).catch(() => {});
  }

  await vi.waitFor(() => expect(sockets.size).toBe(3), 10_000);
});

test('the timeout and the duration count from the start, not from the wait', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({ respond: ({ path }) => (path === '/ok' ? 200 : undefined) });
  await post(`${receiver.origin}/ok`);
  stopClock();

  const first = post(`${receiver.origin}/hang`, { timeoutMs: 300 });
  const second = post(`${receiver.origin}/ok`);
  void first.then(() => vi.advanceTimersByTime(40));

  expect(await first).toMatchObject({ cause: 'timeout' });
  expect(await second).toMatchObject({ status: 200, durationMs: 0 });
});

test('a request that is abandoned or throws sends nothing, and holds up no other', async () => {
  const { sender, addReceiver } = await startSender();
  const receiver = await addReceiver();
  const target = targetAt(sender, `${receiver.origin}/`);
  const hint = { answers: true };
  const fault = () => {
    throw new Error('No body.');
  };

  for (const connections of [0, 1]) {
    expect(await target.post(() => null, hint)).toBeNull();
    await expect(target.post(fault, hint)).rejects.toThrow('No body.');
    expect(receiver.connections.total).toBe(connections);
    expect(await target.post(() => request, hint)).toMatchObject({ status: 200 });
  }
  expect(receiver.requests).toHaveLength(2);
});

test('past the number that may be kept, the connection that was idle longest closes', async () => {
  const { post, addReceiver } = await startSender({ maxIdleConnections: 2 });
  const [first, second, third] = [await addReceiver(), await addReceiver(), await addReceiver()];

  for (const receiver of [first, second, first, third]) await post(`${receiver.origin}/`);

  await vi.waitFor(() => expect(second.connections.open.size).toBe(0), 5000);
  expect([first.connections.open.size, third.connections.open.size]).toEqual([1, 1]);
});

test('closing the sender rejects what waits, without starting it', async () => {
  const { sender, addReceiver } = await startSender();
  const target = targetAt(sender, `${(await addReceiver()).origin}/`);
  const start = vi.fn(() => request);

  const waiting = target.post(start, { answers: true });
  sender.close();

  await expect(waiting).rejects.toThrow('The sender is closed.');
  expect(start).not.toHaveBeenCalled();
});
