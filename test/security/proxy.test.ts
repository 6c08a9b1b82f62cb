import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { readSettings } from '@/lib/config';
import { checkProxy } from '@/lib/destinations';
import { sendTest } from '@/lib/endpoints';
import { startSender } from '../sender/fixture';
import { clientCertificate, testCa } from '../support/certificates';
import { reservePort } from '../support/ports';
import { startTinyproxy } from '../support/tinyproxy';
import { freshWorld } from '../support/world';
import { composeMail } from '@/lib/mail/compose-mail';
import { setStaff } from '@/lib/identity/people/staff';
import { closeContext } from '@/lib/runtime';
import { startWorker } from '@/worker/main';
import { eventually } from '../engine/fixture';

let proxy;
beforeAll(async () => void (proxy = await startTinyproxy(await reservePort())));
afterAll(() => proxy.stop());

async function senderWithNames(proxyUrl = proxy.url, receiverOptions = {}) {
  const sender = await startSender({ proxyUrl });
  const receiver = await sender.addReceiver(receiverOptions);
  function originNamed(name, addresses = ['127.0.0.1']) {
    const origin = `https://${name}:${receiver.port}`;
    sender.dns.records.set(name, addresses);
    sender.allowedOrigins.add(origin);
    return origin;
  }
  return { ...sender, receiver, originNamed };
}

test('the proxy is given the checked address, and TLS is verified against the name', async () => {
  const tls = { requestCert: true, ca: testCa().pem };
  const { post, dns, receiver, originNamed } = await senderWithNames(proxy.url, { tls });
  const settings = { clientCertificate: clientCertificate('alice') };
  const origin = originNamed('hooks.receiver.test');

  dns.records.set('private.receiver.test', ['127.0.0.1']);
  expect(await post('https://private.receiver.test/')).toMatchObject({ cause: 'address_refused' });
  expect(await post(origin, settings)).toMatchObject({ status: 200 });
  expect(await post(origin, settings, Buffer.alloc(200_000))).toMatchObject({ status: 200 });
  expect(await post(originNamed('other.test'), settings)).toMatchObject({
    cause: 'certificate_wrong_name',
  });

  expect(await proxy.tunnels(2)).toEqual(Array(2).fill(`127.0.0.1:${receiver.port}`));
  expect(receiver.requests[0].headers.host).toBe(new URL(origin).host);
  expect(receiver.requests[0].headers).not.toHaveProperty('proxy-authorization');
});

test('an allowed origin without TLS is tunnelled too', async () => {
  const { post, addRawServer } = await senderWithNames();
  const origin = await addRawServer((socket) => socket.end('HTTP/1.1 204 Fine\r\n\r\n'));
  expect(await post(origin)).toMatchObject({ status: 204 });
});

test('a receiver that is silent or gone has failed itself', async () => {
  const { post, receiver } = await senderWithNames();
  receiver.respond = () => {};
  expect(await post(receiver.origin, { timeoutMs: 100 })).toMatchObject({ cause: 'timeout' });
  await receiver.close();
  expect(await post(receiver.origin)).toMatchObject({ cause: 'unreachable' });
});

test('a proxy that refuses us, or dies during a request, is a fault of ours', async () => {
  const wrongUrl = proxy.url.replace('sesame', 'barley');
  const refused = await senderWithNames(wrongUrl);
  await expect(refused.post(refused.receiver.origin)).rejects.toThrow('user name and password');
  await expect(checkProxy(wrongUrl)).rejects.toThrow('user name and password');
  await checkProxy(proxy.url);

  const dying = await startTinyproxy(await reservePort());
  onTestFinished(dying.stop);
  const { post, receiver } = await senderWithNames(dying.url);
  receiver.respond = () => dying.stop();
  await expect(post(receiver.origin)).rejects.toThrow('The proxy cannot be reached');
});

test('while the proxy is down no attempt is used and operators are told, and then all goes through it', async () => {
  const port = await reservePort();
  const world = await freshWorld({
    config: { proxyUrl: `http://postbode:sesame@127.0.0.1:${port}` },
  });
  const organization = await world.addOrganization('kennmarq');
  const provider = await world.addReceiver(
    (_, response) => void response.end('{"access_token":"abc"}'),
  );
  const oauth2 = { token_url: provider.origin, client_id: 'id', client_secret: 'secret' };
  const plain = await world.addEndpoint(organization);
  const withToken = await world.addEndpoint(organization, { oauth2 });

  await world.publish(organization);
  await world.work();
  await world.work(3 * 86_400);
  await expect(sendTest(world.ctx, systemActor, plain.id)).rejects.toMatchObject({
    code: 'unavailable',
  });

  const workerContext = await world.startContext('worker');
  const worker = await startWorker(workerContext);
  try {
    const email = 'operator@vendor.example';
    await setStaff(world.ctx, systemActor, { email, role: 'operator' });
    const { id } = await eventually(() =>
      world.ctx.db.mail.findFirstOrThrow({ where: { organizationId: null } }),
    );
    await world.ctx.db.mail.update({ where: { id }, data: { recipient: email } });
    expect((await composeMail(world.ctx, id)).text).toContain('ECONNREFUSED');
  } finally {
    await worker.stop();
    await closeContext(workerContext);
  }
  expect(await world.ctx.db.attempt.count()).toBe(0);

  const started = await startTinyproxy(port);
  onTestFinished(started.stop);
  await world.work(10);
  expect(await world.ctx.db.attempt.findMany()).toMatchObject(
    Array(2).fill({ number: 1, status: 200 }),
  );
  const servers = [plain.receiver, withToken.receiver, provider];
  expect((await started.tunnels(3)).sort()).toEqual(
    servers.map((each) => `127.0.0.1:${each.port}`).sort(),
  );
  expect(world.logLines.join()).not.toContain('sesame');
});

test('a proxy URL that cannot be used is refused at the start', () => {
  for (const url of [
    'proxy:3128',
    'socks5://proxy:1080',
    'http://user:100%@proxy',
    'http://proxy/path',
  ]) {
    expect(() => readSettings({ POSTBODE_PROXY_URL: url })).toThrow('POSTBODE_PROXY_URL must be');
  }
});
