// Every verifier that we hand out, against what the pipeline sends.
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeEach, onTestFinished, vi, describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { readSnippets } from '@/lib/catalog/snippets';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { sendTest } from '@/lib/endpoints/send-test';
import { readWebhook, verify } from '@/sdk/src/verify';
import { fromEachSnippet, prepareSnippets, runSnippets } from '../support/snippets';
import { freshWorld, sharedWorld } from '../support/world';

const world = sharedWorld();
prepareSnippets();
// The snippets read the real clock.
beforeEach(() => world.clock.set(new Date()));

/** Each case is a request, a secret, and whether the two should verify. */
function expectVerdicts(prefix, cases) {
  const snippets = readSnippets(world.ctx.products.get(prefix.toLowerCase()));
  const genuine = cases.map((one) => one.genuine);
  const header = `${prefix.toLowerCase()}-signature`;
  expect({
    sdk: cases.map((one) => verify({ ...one, signature: one.headers[header] })),
    ...runSnippets(snippets, cases),
  }).toEqual({ sdk: genuine, ...fromEachSnippet(genuine) });
}

/** As receivers do that parse the header into a map. */
function verifyLastV1({ body }, signature, secret) {
  const { t, v1 } = Object.fromEntries(signature.split(',').map((part) => part.split('=')));
  return v1 === createHmac('sha256', secret).update(`${t}.`).update(body).digest('hex');
}

describe.each([
  ['Korzen', 'korzen-signature', { request_id: 'ñ😊\u2028', class: 'bot' }],
  ['Kennmarq', 'kennmarq-signature', { mark_id: 'ñ😊\u2028' }],
])('%s', (prefix, header, data) => {
  async function connect() {
    const organization = await world.addOrganization(prefix.toLowerCase());
    const { id, secret, receiver } = await world.addEndpoint(organization);
    return {
      id,
      secret,
      receiver,
      rotate: async (input) => (await rotateSecret(world.ctx, systemActor, id, input)).secret,
      async deliver() {
        const count = receiver.requests.length;
        await world.publish(organization, { data });
        await world.work(1);
        return receiver.requests[count];
      },
    };
  }

  test('a delivery and a test verify, and nothing that was tampered with', async () => {
    const { id, secret, receiver, deliver } = await connect();
    const request = { ...(await deliver()), secret };
    await sendTest(world.ctx, systemActor, id);
    const signature = request.headers[header];
    const signedAs = (value) => ({ ...request, headers: { [header]: value } });

    expectVerdicts(prefix, [
      { ...request, genuine: true },
      { ...receiver.requests[1], secret, genuine: true },
      { ...signedAs(signature.replace(',', ', ')), genuine: true },
      { ...request, body: Buffer.from(`${request.body} `), genuine: false },
      { ...request, secret: `${secret}x`, genuine: false },
      { ...request, secret: '', genuine: false },
      { ...request, headers: {}, genuine: false },
      { ...signedAs(signature.replace(/t=\d+/, 't=x')), genuine: false },
      { ...signedAs(`${signature}zz`), genuine: false },
      { ...signedAs(`${signature.slice(0, -1)}é`), genuine: false },
    ]);
  });

  test('a signature holds for five minutes either way', async () => {
    const { secret, deliver } = await connect();
    const cases = [];
    for (const minutes of [-7, -3, 3, 7]) {
      world.clock.set(new Date(Date.now() + minutes * 60_000));
      cases.push({ ...(await deliver()), secret, genuine: Math.abs(minutes) < 5 });
    }
    expectVerdicts(prefix, cases);
  });

  test('every secret verifies during rotations, and only the newest once they are ended', async () => {
    const { secret, rotate, deliver } = await connect();
    const secrets = [secret, await rotate(), await rotate()];
    const during = await deliver();
    const newest = await rotate({ end_overlap: true });
    const after = await deliver();

    expectVerdicts(prefix, [
      ...secrets.map((one) => ({ ...during, secret: one, genuine: true })),
      ...secrets.map((one) => ({ ...after, secret: one, genuine: false })),
      { ...after, secret: newest, genuine: true },
    ]);
  });

  test('a verifier that reads only the last v1 needs the overlap ended, and then works', async () => {
    const { rotate, deliver } = await connect();
    const accepts = (request, secret) => verifyLastV1(request, request.headers[header], secret);

    const overlapping = await rotate();
    expect(accepts(await deliver(), overlapping)).toBe(false);
    const alone = await rotate({ end_overlap: true });
    expect(accepts(await deliver(), alone)).toBe(true);
  });
});

test('readWebhook tells every kind of body apart', async () => {
  const own = await freshWorld();
  const webhooks = [];
  for (const [productId, mode] of [
    ['kennmarq', 'event'],
    ['korzen', 'batch'],
    ['korzen', 'summary'],
  ]) {
    const organization = await own.addOrganization(productId);
    const { id, secret, receiver } = await own.addEndpoint(organization, { mode });
    receiver.respond = ({ body, headers }) => {
      const signature = headers[`${productId}-signature`];
      webhooks.push(readWebhook({ body, signature, secret, now: own.clock.now() }));
      return 200;
    };
    await own.publish(organization);
    await own.work(15 * 60 + 12);
    await sendTest(own.ctx, systemActor, id);
    await deleteEndpoint(own.ctx, systemActor, id);
  }

  expect(webhooks).toMatchObject([
    { kind: 'event', body: { type: 'mark.completed', livemode: true } },
    { kind: 'event', body: { type: 'ping' } },
    { kind: 'batch', items: [{ class: 'bot' }], body: { dropped: 0 } },
    { kind: 'test' },
    { kind: 'summary', counts: { bot: 1, bot_high: 0 } },
    { kind: 'test' },
  ]);
});

test('the docs show the snippets as they are run here', () => {
  const page = readFileSync('docs/guides/receiving.md', 'utf8');
  const { node, python, ...others } = readSnippets({
    ...world.ctx.products.get('korzen'),
    headerPrefix: 'Acme',
  });
  expect(page).toContain(node);
  expect(page).toContain(python);
  const otherPage = readFileSync('docs/guides/other-languages.md', 'utf8');
  for (const snippet of Object.values(others)) expect(otherPage).toContain(snippet);
});

test('the route handler in the docs takes a real batch, and refuses an altered one', async () => {
  const page = readFileSync('docs/guides/receiving.md', 'utf8');
  const [, handler] = /from 'postbode\/verify';\s+export (.*?)```/s.exec(page);
  const log = vi.fn();
  const source = `return ${handler.replace('Acme', 'Korzen')}`;
  const post = new Function('readWebhook', 'console', source)(readWebhook, { log });

  const organization = await world.addOrganization('korzen');
  const { secret, receiver } = await world.addEndpoint(organization);
  vi.stubEnv('WEBHOOK_SECRET', secret);
  onTestFinished(() => void vi.unstubAllEnvs());
  await world.publish(organization);
  await world.work(1);

  const [{ body, headers }] = receiver.requests;
  const answer = (sent) =>
    post(new Request(receiver.origin, { method: 'POST', headers, body: sent }));
  expect(await answer(body)).toHaveProperty('status', 204);
  expect(await answer(`${body} `)).toHaveProperty('status', 400);
  expect(log.mock.calls).toMatchObject([[[{ class: 'bot' }], 0]]);
});
