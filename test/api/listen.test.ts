import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createLogger } from '@/lib/platform/logger';
import { jsonAnswer, sendAnswer } from '@/server/http/answer';
import { listen, type Handler } from '@/server/http/listen';

async function serve(handle: Handler) {
  const lines: string[] = [];
  const log = createLogger('test', 'info', { write: (line) => lines.push(line) });
  const server = await listen(handle, { host: '127.0.0.1', port: 0, log });
  onTestFinished(() => server.stop());
  return { ...server, lines, url: `http://127.0.0.1:${server.port}` };
}

test('stopping finishes the request in hand, and takes no new connection', async () => {
  const steps = new EventTarget();
  const server = await serve(async (_request, response) => {
    steps.dispatchEvent(new Event('entered'));
    await once(steps, 'released');
    sendAnswer(response, jsonAnswer(200, { done: true }));
  });
  const answer = fetch(server.url);
  await once(steps, 'entered');

  let hasStopped = false;
  const stopping = server.stop().then(() => (hasStopped = true));
  await expect(once(connect(server.port, '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
  expect(hasStopped).toBe(false);

  steps.dispatchEvent(new Event('released'));
  expect(await (await answer).json()).toEqual({ done: true });
  await stopping;
});

test('stopping closes a connection that a browser opened ahead and never used', async () => {
  const server = await serve(async (_request, response) => void response.end());
  const socket = connect(server.port, '127.0.0.1').resume();
  await once(socket, 'connect');
  await fetch(server.url);

  await Promise.all([server.stop(), once(socket, 'close')]);
  expect(socket.destroyed).toBe(true);
});

test('a fault of ours goes to the log, and not to the caller', async () => {
  const server = await serve(() => Promise.reject(new Error('a private cause')));
  const response = await fetch(server.url);
  const text = await response.text();

  expect(response.status).toBe(500);
  expect(JSON.parse(text).code).toBe('internal_error');
  expect(text).not.toContain('private');
  expect(server.lines.join()).toContain('a private cause');
});
