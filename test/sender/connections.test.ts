import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serverCertificate, testCa } from '../support/certificates';
import { startSender } from './fixture';

test.each([
  ['expired', 'certificate_expired', /expired\. Renew/],
  ['wrong_name', 'certificate_wrong_name', /another name/],
  ['no_intermediate', 'certificate_incomplete_chain', /intermediate/],
  ['self_signed', 'certificate_untrusted', /self-signed/],
] as const)('a certificate that is %s fails every time, saying so', async (flaw, cause, error) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({ certificate: serverCertificate(flaw) });
  const failure = { cause, status: null, error: expect.stringMatching(error) };

  expect(await post(`${receiver.origin}/`)).toMatchObject(failure);
  expect(await post(`${receiver.origin}/`)).toMatchObject(failure);
  expect(receiver.requests).toEqual([]);
});

test('NODE_EXTRA_CA_CERTS is trusted, and no variable turns verification off', async () => {
  const { origin } = await (await startSender()).addReceiver();
  const script = `
    import { createSender } from './lib/destinations/http/create-sender.ts';
    const sender = createSender({ allowedOrigins: new Set(['${origin}']) });
    const target = sender.target({ url: '${origin}/', customHeaders: {}, timeoutMs: 10000 });
    console.log(JSON.stringify(await target.post(() => ({ headers: [], body: Buffer.from('{}') }), { answers: true })));`;
  async function postWith(env: object) {
    const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
    const options = { env: { ...process.env, ...env } };
    return JSON.parse((await promisify(execFile)(process.execPath, args, options)).stdout);
  }

  expect(await postWith({ NODE_EXTRA_CA_CERTS: testCa().path })).toMatchObject({ status: 200 });
  expect(await postWith({ NODE_TLS_REJECT_UNAUTHORIZED: '0' })).toMatchObject({ status: null });
});

test('a server without TLS fails as such', async () => {
  const { post, addRawServer } = await startSender();
  const origin = await addRawServer((socket) => socket.end('HTTP/1.1 400 No\r\n\r\n'), 'https');
  expect(await post(`${origin}/`)).toMatchObject({ cause: 'tls_failed' });
});

test('a server that has stopped refuses the connection', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  await receiver.close();
  expect(await post(`${receiver.origin}/`)).toMatchObject({ cause: 'connection_refused' });
});

test.each([
  [{ requestCert: true, maxVersion: 'TLSv1.3' }, 'client_certificate_required'],
  [{ requestCert: true, maxVersion: 'TLSv1.2' }, 'client_certificate_required'],
  [{ ciphers: 'AES128-SHA', maxVersion: 'TLSv1.2' }, 'tls_failed'],
] as const)('a server with %j fails with %s', async (tls, cause) => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({ tls });
  expect(await post(`${receiver.origin}/`)).toMatchObject({ cause });
});

test('a connection is given up once it is five minutes old', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());

  await post(`${receiver.origin}/`);
  vi.advanceTimersByTime(301_000);
  await post(`${receiver.origin}/`);
  expect(receiver.connections.total).toBe(1);
  await post(`${receiver.origin}/`);
  expect(receiver.connections.total).toBe(2);
});

test('a reused socket that fails is tried once more, on a new connection', async () => {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond: () => vi.waitUntil(() => receiver.requests.length === 2, 5000).then(() => 200),
  });
  await Promise.all([post(`${receiver.origin}/`), post(`${receiver.origin}/`)]);

  receiver.respond = (_, response) => {
    if (receiver.connections.total > 2) return 201;
    response.destroy();
  };
  expect(await post(`${receiver.origin}/`)).toMatchObject({ status: 201 });
  expect(receiver.requests).toHaveLength(4);

  receiver.respond = (_, response) => void response.destroy();
  expect(await post(`${receiver.origin}/`)).toMatchObject({ cause: 'connection_reset' });
  expect(receiver.requests).toHaveLength(6);
});

test('neither a new socket nor one that began to answer is tried again', async () => {
  const { post, addRawServer } = await startSender();
  const answers = ['', 'HTTP/1.1 204 OK\r\n\r\n', 'HTTP/1.'];
  let requests = 0;
  const origin = await addRawServer((socket) => {
    socket.write(answers[requests] ?? '');
    requests += 1;
    if (requests !== 2) socket.end();
  });

  expect(await post(`${origin}/`)).toMatchObject({ cause: 'connection_reset' });
  expect(await post(`${origin}/`)).toMatchObject({ status: 204 });
  expect(await post(`${origin}/`)).toMatchObject({ status: null });
  expect(requests).toBe(3);
});

test('closing the sender is our fault, not the receiver’s', async () => {
  const { sender, post, addReceiver } = await startSender();
  const receiver = await addReceiver({ respond: () => sender.close() });
  await expect(post(`${receiver.origin}/`)).rejects.toThrow('The sender is closed.');
});
