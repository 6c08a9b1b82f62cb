import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serverCertificate } from '../support/certificates';
import { startSender } from './fixture';

const OK = 'HTTP/1.1 200 OK\r\n';
const EMPTY = 'Content-Length: 0\r\n\r\n';
const CONTINUE = 'HTTP/1.1 100 Continue\r\n\r\n';
const HINTS = 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n';

test('header names arrive in their usual spelling, and custom ones as they were typed', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  const arrival = once(receiver.server, 'request');

  await post(`${receiver.origin}/`, { customHeaders: { 'x-API_key': 'host: a' } });

  const [{ rawHeaders }] = (await arrival) as [IncomingMessage];
  expect(rawHeaders).toEqual(
    expect.arrayContaining(['Host', 'Connection', 'Content-Length', 'Content-Type']),
  );
  expect(rawHeaders.join('|')).toContain('|x-API_key|host: a|');
});

test.each([
  ['HTTP/1.0 without a length', 'HTTP/1.0 200 OK\r\n\r\nok', 'ok'],
  ['HTTP/1.0 with a length', 'HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok', 'ok'],
  ['a 100 that nobody asked for', `${CONTINUE}${OK}Content-Length: 2\r\n\r\nok`, 'ok'],
  ['several interim answers', `${HINTS}${CONTINUE}${CONTINUE}${OK}${EMPTY}`, null],
  ['a body that looks like a 100', `${OK}\r\n${CONTINUE}`, CONTINUE],
  ['an offer of HTTP/2', `${OK}Upgrade: h2\r\nConnection: Upgrade\r\n\r\nok`, 'ok'],
  ['no reason phrase', `HTTP/1.1 200\r\n${EMPTY}`, null],
  ['an empty line before the status', `\r\n${OK}${EMPTY}`, null],
  ['a space in a header’s name', `${OK}Bad Name: x\r\n${EMPTY}`, null],
  ['two lengths', `${OK}Content-Length: 1\r\nContent-Length: 2\r\n\r\nok`, null],
  ['more body than announced', `${OK}Content-Length: 2\r\n\r\nok, and more`, 'ok'],
])('a receiver that answers with %s succeeds every time', async (_name, bytes, response) => {
  const { post, addRawServer } = await startSender();
  const origin = await addRawServer((socket) => socket.end(bytes));
  for (let round = 0; round < 3; round += 1) {
    expect(await post(`${origin}/`)).toMatchObject({ status: 200, response });
  }
});

test('a 100 that comes a byte at a time is skipped, and the connection is kept', async () => {
  const { post, addRawServer } = await startSender();
  const sockets = new Set<Socket>();
  const origin = await addRawServer(async (socket) => {
    sockets.add(socket.setNoDelay());
    for (const character of CONTINUE) {
      socket.write(character);
      await sleep(1);
    }
    socket.write(OK + EMPTY);
  });

  expect(await post(`${origin}/`)).toMatchObject({ status: 200 });
  expect(await post(`${origin}/`)).toMatchObject({ status: 200 });
  expect(sockets.size).toBe(1);
});

test.each([
  ['keeps its connection', `${OK}${EMPTY}`],
  ['says that it will close', `${OK}Connection: close\r\n${EMPTY}`],
  ['speaks HTTP/1.0', `HTTP/1.0 200 OK\r\n${EMPTY}`],
])('a receiver that answers in full before it reads, and %s, gets all', async (_name, answer) => {
  const { post, addRawServer } = await startSender();
  const body = Buffer.alloc(16e6);
  let paused: Socket | undefined;
  const origin = await addRawServer((socket) => {
    paused ??= socket.pause();
    if (socket.bytesWritten === 0) socket.write(answer);
  });

  expect(await post(`${origin}/`, {}, body)).toMatchObject({ status: 200 });

  paused?.resume();
  await vi.waitFor(() => expect(paused?.bytesRead).toBeGreaterThan(body.length), 10_000);
});

test('a receiver may renegotiate before it answers', async () => {
  const { post, allowedOrigins } = await startSender();
  const server = createServer({ ...serverCertificate(), maxVersion: 'TLSv1.2' }, (socket) => {
    socket.on('error', () => socket.destroy());
    socket.on('data', () => {
      const options = { requestCert: true, rejectUnauthorized: false };
      socket.renegotiate(options, (error) => (error ? socket.destroy() : socket.write(OK + EMPTY)));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  allowedOrigins.add(origin);

  expect(await post(`${origin}/`)).toMatchObject({ status: 200 });
  expect(await post(`${origin}/`)).toMatchObject({ status: 200 });
});
