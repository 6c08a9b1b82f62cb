import { createPrivateKey } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { NetworkWatch } from '@/lib/delivery/scheduler/network-watch';
import { readClientCertificate } from '@/lib/destinations/credentials/client-certificate';
import {
  createEndpoint,
  deleteEndpoint,
  getEndpoint,
  sendTest,
  updateEndpoint,
  warnOfExpiringCertificates,
} from '@/lib/endpoints';
import { composeMail } from '@/lib/mail/compose-mail';
import { toEndpoint } from '@/server/api/resources/endpoint';
import { startSender } from '../sender/fixture';
import { clientCertificate, serverCertificate, testCa } from '../support/certificates';
import { sharedWorld, START } from '../support/world';
import { importText, jsonLines } from '../import/support';
import { amendEndpoint } from '@/lib/endpoints/credentials';
import { encryptedColumns } from '@/lib/installation/change-secret';

const world = sharedWorld({
  products: { kennmarq: { egressAddresses: ['203.0.113.7'], svixApi: true } },
});
const alice = clientCertificate('alice');
const update = (id, input) => updateEndpoint(world.ctx, systemActor, id, input);
const tryOut = (id) => sendTest(world.ctx, systemActor, id);

describe('a pasted certificate', () => {
  const [own, intermediate] = alice.cert.split(/(?=-----BEGIN)/);
  const changed = (change) => ({ cert: change(alice.cert), key: change(alice.key) });
  const encrypted = (type) =>
    createPrivateKey(alice.key).export({
      type,
      format: 'pem',
      cipher: 'aes-128-cbc',
      passphrase: 'word',
    });

  test.each([
    ['with CRLF', changed((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['on one line', changed((text) => text.replaceAll('\n', ' '))],
    ['with escaped line breaks', changed((text) => text.replaceAll('\n', '\\n'))],
    ['as one file', { cert: `Bag Attributes\n${alice.key}${alice.cert}` }],
    ['as one file in both fields', changed(() => alice.cert + alice.key)],
    ['with its chain reversed', { ...alice, cert: intermediate + own }],
  ])('is the same %s', (_, typed) => {
    expect(readClientCertificate(typed, START)).toEqual({
      cert: alice.cert,
      key: readClientCertificate(alice, START).key,
    });
  });

  test.each([
    [{ ...alice, key: encrypted('pkcs8') }, 'is encrypted'],
    [{ ...alice, key: encrypted('sec1') }, 'is encrypted'],
    [{ ...alice, key: clientCertificate('bob').key }, 'does not match'],
    [{ ...alice, key: alice.key.slice(0, 100) }, 'key cannot be read'],
    [{ cert: alice.cert }, 'no private key'],
    [{ ...alice, cert: 'hello' }, 'no certificate'],
    [serverCertificate('expired'), 'expired on 2021-01-01'],
  ])('is refused with its cause (%#)', (typed, message) => {
    expect(() => readClientCertificate(typed, START)).toThrow(message);
  });
});

describe('mutual TLS', () => {
  test.each(['TLSv1.2', 'TLSv1.3'])(
    '%s shares no connection or session between certificates',
    async (maxVersion) => {
      const { post, addReceiver } = await startSender();
      const receiver = await addReceiver({
        tls: { requestCert: true, rejectUnauthorized: false, ca: testCa().pem, maxVersion },
      });
      const seen = [];
      receiver.respond = ({ path }, response) => {
        seen.push(response.socket.getPeerCertificate().subject?.CN);
        if (path === '/close') response.setHeader('Connection', 'close');
        return 200;
      };

      for (const path of ['/keep', '/close', '/close']) {
        for (const certificate of [alice, clientCertificate('bob'), null]) {
          await post(receiver.origin + path, { clientCertificate: certificate });
        }
      }
      expect(seen).toEqual(Array(3).fill(['alice', 'bob', undefined]).flat());
      expect(receiver.connections.total).toBe(6);
    },
  );

  test.each(['TLSv1.2', 'TLSv1.3'])('a refusal in %s names the certificate', async (maxVersion) => {
    const { post, addReceiver } = await startSender();
    const { origin } = await addReceiver({
      tls: { requestCert: true, ca: testCa().pem, maxVersion },
    });
    expect(await post(origin, { clientCertificate: alice })).toMatchObject({ status: 200 });
    expect(await post(origin, { clientCertificate: clientCertificate('stranger') })).toMatchObject({
      cause: 'client_certificate_reset',
    });
  });

  test('an alert about the certificate is a refusal', async () => {
    const { post, addRawServer } = await startSender();
    const unknownAuthority = Buffer.from([21, 3, 3, 0, 2, 2, 48]);
    const origin = await addRawServer((socket) => socket.end(unknownAuthority), 'https');
    expect(await post(origin, { clientCertificate: alice })).toMatchObject({
      cause: 'client_certificate_refused',
    });
  });

  test('the worker presents it, and its expiry is mailed once', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization, { client_certificate: alice });
    const { receiver } = endpoint;
    Object.assign(receiver.server, { requestCert: true, rejectUnauthorized: false });
    const seen = [];
    receiver.respond = (_, response) => (
      seen.push(response.socket.getPeerCertificate().subject.CN),
      200
    );
    await world.publish(organization);
    await world.work();
    expect(seen).toEqual(['alice']);

    const mailsAt = async (time) => {
      await warnOfExpiringCertificates({ ...world.ctx, clock: { now: () => new Date(time) } });
      return world.ctx.db.mail.findMany({
        where: {
          organizationId: organization.id,
          content: { path: ['kind'], equals: 'certificate_expiring' },
        },
      });
    };
    expect(await mailsAt('2049-11-30')).toHaveLength(0);
    const [mail] = await mailsAt('2049-12-02');
    expect((await composeMail(world.ctx, mail.id)).text).toContain('2049-12-31 00:00 UTC');
    await update(endpoint.id, { client_certificate: alice });
    expect(await mailsAt('2049-12-20')).toHaveLength(1);
  });
});

describe('OAuth', () => {
  const client = { client_id: 'hooks', client_secret: 'se+cret/of the:client' };
  const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;
  const providers = {
    standard: ({ headers }) =>
      headers.authorization === basic('hooks:se%2Bcret%2Fof%20the%3Aclient'),
    body: ({ body }) =>
      new URLSearchParams(String(body)).get('client_secret') === client.client_secret,
    unencoded: ({ headers }) => headers.authorization === basic(`hooks:${client.client_secret}`),
  };
  const tokenNumber = (number) => `${number}-${'t0ken'.repeat(1200)}`;

  async function setUp(accepts = providers.standard, more = {}) {
    let issued = 0;
    const provider = await world.addReceiver((request, response) => {
      if (!accepts(request))
        return void response
          .writeHead(401)
          .end(`No: ${request.headers.authorization} ${request.body}`);
      response.end(JSON.stringify({ access_token: tokenNumber(++issued), expires_in: '3600' }));
    });
    const oauth2 = { token_url: `${provider.origin}/token`, scope: 'hooks.write', ...client };
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization, { oauth2, ...more });
    const tokensSent = () =>
      endpoint.receiver.requests.map(({ headers }) => parseInt(headers.authorization.slice(7)));
    return { provider, oauth2, organization, endpoint, tokensSent };
  }

  test.each(Object.keys(providers))(
    'a %s provider gives one token, until it nearly expires',
    async (name) => {
      const { provider, organization, endpoint, tokensSent } = await setUp(providers[name]);
      await Promise.all([tryOut(endpoint.id), tryOut(endpoint.id)]);
      await world.publishMany(organization, 2);
      await world.work(3500);
      const asked = provider.requests.length;
      await world.publish(organization);
      await world.work(50);

      expect(tokensSent()).toEqual([1, 1, 1, 1, 2]);
      expect(endpoint.receiver.requests[0].headers.authorization).toBe(`Bearer ${tokenNumber(1)}`);
      expect(provider.requests).toHaveLength(asked + 1);
      expect(String(provider.requests[0].body)).toBe(
        'grant_type=client_credentials&scope=hooks.write',
      );
    },
  );

  test('a 401 gets one new token, and tokens are masked in the answer', async () => {
    const { endpoint, tokensSent } = await setUp();
    endpoint.receiver.respond = ({ headers }) =>
      headers.authorization.includes(' 1-') ? 401 : 200;
    expect(await tryOut(endpoint.id)).toMatchObject({ ok: true });

    endpoint.receiver.respond = ({ headers }, response) =>
      void response.writeHead(401).end(`Bad: ${headers.authorization.slice(7, 90)}.`);
    expect(await tryOut(endpoint.id)).toMatchObject({ status: 401, response: 'Bad: [hidden].' });
    expect(tokensSent()).toEqual([1, 2, 2, 3]);
  });

  test('a failure of the token URL is an attempt with its own cause', async () => {
    const { provider, organization, endpoint, oauth2 } = await setUp(() => false);
    await world.publish(organization);
    await world.work();
    const { lastAttempt } = await getEndpoint(world.ctx, systemActor, endpoint.id);
    expect(lastAttempt).toMatchObject({
      cause: 'token_refused',
      status: null,
      error: expect.stringContaining('401'),
    });
    expect((await tryOut(endpoint.id)).response).toMatch(/^No: \[hidden\] grant_type/);

    provider.respond = (_, response) => void response.end('{"token":"under another name"}');
    expect(await tryOut(endpoint.id)).toMatchObject({ cause: 'token_refused', response: null });

    world.dns.records.set('login.receiver.test', ['127.0.0.1']);
    await update(endpoint.id, { oauth2: { ...oauth2, token_url: 'https://login.receiver.test/' } });
    expect(await tryOut(endpoint.id)).toMatchObject({
      cause: 'token_unreachable',
      error: expect.stringContaining('private'),
    });
    expect(endpoint.receiver.requests).toEqual([]);
    await deleteEndpoint(world.ctx, systemActor, endpoint.id);
  });

  test('a silent token URL of many endpoints is not taken for our own network', () => {
    const watch = new NetworkWatch(() => {});
    const attempt = { result: { status: null, cause: 'token_unreachable' }, startedAt: START };
    const verdicts = Array.from({ length: 50 }, (_, index) =>
      watch.isOurFault({ isHealthy: true }, `origin ${index}`, attempt, performance.now()),
    );
    expect(verdicts).not.toContain(true);
  });

  test('a token URL that breaks the rules, and a second Authorization, are refused', async () => {
    const { organization, endpoint, oauth2 } = await setUp();
    const headers = { authorization: 'Bearer fixed' };
    await expect(
      update(endpoint.id, { oauth2: { ...oauth2, token_url: 'https://127.0.0.1/' } }),
    ).rejects.toMatchObject({ code: 'invalid_url', details: { field: 'oauth2' } });
    await expect(update(endpoint.id, { headers })).rejects.toThrow('clashes');
    await expect(
      createEndpoint(world.ctx, systemActor, organization, { url: endpoint.url, oauth2, headers }),
    ).rejects.toThrow('clashes');
    await update(endpoint.id, { headers, oauth2: null });
    await expect(update(endpoint.id, { oauth2 })).rejects.toThrow('clashes');
  });

  test('credentials are write-only, stay with their origin, and go with the endpoint', async () => {
    const { provider, endpoint, oauth2 } = await setUp(providers.standard, {
      client_certificate: alice,
    });
    const { origin: url } = await world.addReceiver();
    await expect(update(endpoint.id, { url })).rejects.toThrow(
      /^client_certificate: .* another origin/,
    );
    await expect(update(endpoint.id, { url, client_certificate: alice })).rejects.toThrow(
      /^oauth2: .* another origin/,
    );
    const shown = toEndpoint(await update(endpoint.id, { url, client_certificate: alice, oauth2 }));
    expect(shown).toMatchObject({
      client_certificate: { subject: 'CN=alice', expires_at: '2049-12-31T00:00:00.000Z' },
      oauth2: { token_origin: provider.origin },
      egress_addresses: ['203.0.113.7'],
    });

    const readRow = () => world.ctx.db.endpoint.findUnique({ where: { id: endpoint.id } });
    const audit = await world.ctx.db.auditEntry.findMany({ select: { details: true } });
    expect(audit).toContainEqual({
      details: expect.objectContaining({ changed: ['url', 'client_certificate', 'oauth2'] }),
    });
    const everything = JSON.stringify([shown, await readRow(), audit, world.logLines]);
    expect(everything).not.toMatch(/BEGIN|the:client|t0ken/);

    await deleteEndpoint(world.ctx, systemActor, endpoint.id);
    expect(await readRow()).toMatchObject({
      certificateEncrypted: null,
      certificateExpiresAt: null,
      oauth2Encrypted: null,
    });
  });
});

test('neither an import nor Svix’s way of updating takes credentials to another origin', async () => {
  const oauth2 = {
    token_url: 'https://login.receiver.test/',
    client_id: 'id',
    client_secret: 'secret',
  };
  const row = {
    organization: 'moved',
    plan: [...world.ctx.products.get('kennmarq').plans.keys()][0],
    external_id: 'one',
    url: 'https://a.receiver.test/',
  };
  const whole = { ...row, client_certificate: JSON.stringify(alice), oauth2 };
  const url = 'https://b.receiver.test/';
  const read = () => world.ctx.db.endpoint.findFirst({ where: { externalId: 'one' } });

  expect((await importText(world, jsonLines(whole))).said).toEqual([]);
  const first = await read();
  expect(first).toMatchObject({
    certificateSubject: 'CN=alice',
    oauth2Origin: 'https://login.receiver.test',
  });
  const { said } = await importText(world, jsonLines({ ...row, url }));
  expect(said).toEqual([expect.stringContaining('another origin')]);
  await expect(amendEndpoint(world.ctx, world.key('kennmarq'), first.id, { url })).rejects.toThrow(
    'another origin',
  );
  await importText(world, jsonLines(whole));
  expect(await read()).toEqual(first);

  await importText(world, jsonLines({ ...whole, url }));
  expect(await read()).toMatchObject({
    urlOrigin: 'https://b.receiver.test',
    certificateSubject: 'CN=alice',
  });
});

test('a change of the secret covers every encrypted column of an endpoint', async () => {
  const columns = await world.ctx.db.$queryRaw<{ name: string }[]>`
    SELECT column_name::text AS name FROM information_schema.columns
    WHERE table_name = 'endpoints' AND column_name LIKE '%encrypted'`;
  const covered = encryptedColumns.filter(({ table }) => table === 'endpoints');
  expect(covered.map(({ column }) => column).sort()).toEqual(
    columns.map(({ name }) => name).sort(),
  );
});
