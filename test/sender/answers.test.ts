import { once } from 'node:events';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { startSender } from './fixture';

test('path, headers and body arrive exactly', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  const body = Buffer.from('{"text":"ñ😊\u2028"}');
  const customHeaders = { Authorization: 'Bearer abc' };

  const result = await post(`${receiver.origin}/a/../b?q='%2f'`, { customHeaders }, body);

  expect(result).toMatchObject({ cause: null, error: null, status: 200, response: null });
  expect(receiver.requests).toEqual([
    {
      path: "/a/../b?q='%2f'",
      body,
      headers: {
        host: `127.0.0.1:${receiver.port}`,
        accept: '*/*',
        authorization: 'Bearer abc',
        'content-type': 'application/json',
        'content-length': String(body.length),
        connection: 'keep-alive',
      },
    },
  ]);
});

test.each([
  [204, null],
  [299, null],
  [307, 'redirect'],
  [404, 'status'],
  [999, 'status'],
])('status %i has the cause %s, and no redirect is followed', async (status, cause) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond: (_, response) => void response.writeHead(status, { Location: '/other' }).end(),
  });
  expect(await post(`${receiver.origin}/`)).toMatchObject({ status, cause });
  expect(receiver.requests).toHaveLength(1);
});

test.each([
  ['gzip', 'gzip', gzipSync('thank you'), 'thank you'],
  ['50 MB of gzip', 'gzip', gzipSync('a'.repeat(50e6)), 'a'.repeat(2048)],
  ['Brotli', 'br', brotliCompressSync('thank you'), '[a compressed answer]'],
  ['invalid UTF-8 and NUL', 'identity', Buffer.from('o\0k\xff\x1b', 'latin1'), 'ok\uFFFD\uFFFD'],
  ['wide characters', 'identity', Buffer.from(`a${'😊'.repeat(999)}`), `a${'😊'.repeat(511)}`],
])('an answer of %s has a readable excerpt', async (_name, encoding, body, response) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond: (_, answer) => void answer.writeHead(200, { 'Content-Encoding': encoding }).end(body),
  });
  expect(await post(`${receiver.origin}/`)).toMatchObject({ cause: null, response });
});

test.each([
  ['is 50 MB', 'a'.repeat(50e6), /^a{2048}$/],
  ['drips forever', 'a', /^a+$/],
])('a body that %s is a success, and loses its connection', async (_name, chunk, excerpt) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond(_, response) {
      response.write(chunk);
      const drip = setInterval(() => response.write('a'), 20);
      response.on('close', () => clearInterval(drip));
    },
  });

  const result = await post(`${receiver.origin}/`, { timeoutMs: 600_000 });

  expect(result).toMatchObject({ cause: null, response: expect.stringMatching(excerpt) });
  await vi.waitFor(() => expect(receiver.connections.open.size).toBe(0), 5000);
});

test('a receiver that answers before it reads still gets the whole body', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({ respond: () => {} });
  receiver.server.prependListener('request', (request, response) => {
    request.pause();
    response.write('accepted');
  });
  const arrival = once(receiver.server, 'request');
  const body = Buffer.alloc(16e6);

  expect(await post(`${receiver.origin}/`, {}, body)).toMatchObject({ status: 200 });

  (await arrival)[0].resume();
  await vi.waitFor(() => expect(receiver.requests[0]?.body.length).toBe(body.length), 5000);
});

const OK = 'HTTP/1.1 200 OK\r\n';
const HINTS = 'HTTP/1.1 103 Early Hints\r\n\r\n';
const SWITCH = 'HTTP/1.1 101 Switching Protocols\r\n';

test.each([
  ['1xx before the status', `${HINTS}${OK}Content-Length: 0\r\n\r\n`, 200, null],
  ['only 1xx', HINTS, null, 'connection_reset'],
  ['a switch of protocols', `${SWITCH}Connection: upgrade\r\nUpgrade: x\r\n\r\n`, 101, 'status'],
  ['a bare 101', `${SWITCH}\r\n`, 101, 'status'],
  ['HTTP/1.0', 'HTTP/1.0 200 OK\r\n\r\nok', 200, null],
  ['a broken header', `${OK}No colon here\r\n\r\n`, 200, null],
  ['bare line feeds', 'HTTP/1.1 500 Oops\nServer: x\n\n', 500, 'status'],
  ['enormous headers', `${OK}X: ${'a'.repeat(200_000)}\r\n\r\n`, 200, null],
  ['a body that breaks off', `${OK}Content-Length: 100\r\n\r\nok`, 200, null],
  ['broken chunks', `${OK}Transfer-Encoding: chunked\r\n\r\nzz\r\n`, 200, null],
  ['another protocol', 'SSH-2.0-OpenSSH\r\n', null, 'invalid_answer'],
  ['nothing', '', null, 'connection_reset'],
])('an answer with %s', async (_name, bytes, status, cause) => {
  const { post, addRawServer } = await startSender();
  const origin = await addRawServer((socket) => socket.end(bytes));
  expect(await post(`${origin}/`)).toMatchObject({ status, cause });
});

test.each([
  ['silence', '', '', 'timeout'],
  ['endless 1xx', HINTS, HINTS, 'timeout'],
  ['a status with endless headers', OK, 'X: a\r\n', null],
])('the deadline ends %s', async (_name, first, drip, cause) => {
  const { post, addRawServer } = await startSender();
  let isClosed = false;
  const origin = await addRawServer((socket) => {
    socket.write(first);
    const dripping = setInterval(() => socket.write(drip), 20);
    socket.on('close', () => {
      clearInterval(dripping);
      isClosed = true;
    });
  });
  expect(await post(`${origin}/`, { timeoutMs: 700 })).toMatchObject({ cause });
  await vi.waitFor(() => expect(isClosed).toBe(true), 5000);
});

const sent = { Date: 'Fri, 01 Jan 2027 00:00:00 GMT' };

test.each([
  [429, { 'Retry-After': '120' }, '', 120],
  [503, { ...sent, 'Retry-After': 'Fri, 01 Jan 2027 00:01:30 GMT' }, '', 90],
  [503, { ...sent, 'Retry-After': 'Fri Jan  1 00:00:05 2027' }, '', 5],
  [503, { ...sent, 'Retry-After': 'Thu, 31 Dec 2026 00:00:00 GMT' }, '', 0],
  [429, {}, '{"message":"You are being rate limited.","retry_after": 0.337}', 0.337],
  [429, { 'Retry-After': '1' }, '{"retry_after":1.5}', 1.5],
  [429, { 'Retry-After': '-5' }, '', null],
  [429, { 'Retry-After': 'soon' }, '', null],
  [500, { 'Retry-After': '120' }, '', null],
])('%i with %j %s asks for a wait of %s', async (status, headers, body, retryAfterSeconds) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond: (_, response) => void response.writeHead(status, headers).end(body),
  });
  expect(await post(`${receiver.origin}/`)).toMatchObject({ status, retryAfterSeconds });
});

const WAIT = 'Retry-After: 120\r\n';

test.each([
  ['a length and chunks', `${WAIT}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n`, 120],
  ['a broken header before it', `No colon here\r\n${WAIT}\r\n`, 120],
  ['bare line feeds', 'retry-after:120\n\n', 120],
  ['a second wait', `${WAIT}Retry-After: 5\r\n\r\n`, 120],
  ['broken chunks', `${WAIT}Transfer-Encoding: chunked\r\n\r\nzz\r\n`, 120],
  ['the wait in its JSON', 'No colon here\r\n\r\n{"retry_after":120}', 120],
  ['such a line only in its body', `\r\n${WAIT}`, null],
])('a 429 with %s asks for the wait that it names', async (_name, rest, retryAfterSeconds) => {
  const { post, addRawServer } = await startSender();
  const origin = await addRawServer((socket) => socket.end(`${HINTS}HTTP/1.1 429 No\r\n${rest}`));
  expect(await post(`${origin}/`)).toMatchObject({ status: 429, retryAfterSeconds });
});

test('a custom Accept replaces ours', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  await post(`${receiver.origin}/`, { customHeaders: { accept: 'text/plain' } });
  expect(receiver.requests[0].headers.accept).toBe('text/plain');
});
