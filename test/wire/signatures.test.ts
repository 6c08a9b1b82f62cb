import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { Webhook as SvixWebhook } from 'svix';
import { beforeEach, describe, expect, test } from 'vitest';
import { findProductOf, findRequestFault } from '@/cli/verify-request';
import { systemActor } from '@/lib/access/actor';
import { readSnippets } from '@/lib/catalog/snippets';
import { sendTest } from '@/lib/endpoints/send-test';
import { fromEachSnippet, prepareSnippets, runSnippets } from '../support/snippets';
import { sharedWorld } from '../support/world';
import { addCustomer, applyFormat } from './customer';
import { formats, productWith } from './formats';

const world = sharedWorld();
prepareSnippets();
// Verifiers read the real clock.
beforeEach(() => world.clock.set(new Date()));

function passes(check: () => unknown) {
  try {
    check();
    return true;
  } catch {
    return false;
  }
}

const hmac = (secret, text, encoding) => createHmac('sha256', secret).update(text).digest(encoding);

/** Shopify's and Slack's verifiers come only with their whole frameworks, so these are by hand. */
const verifiers = {
  github: ({ body, headers }, secret) =>
    verifyGitHub(secret, body.toString(), headers['x-hub-signature-256']),
  shopify: ({ body, headers }, secret) =>
    headers['x-shopify-hmac-sha256'] === hmac(secret, body, 'base64'),
  slack: ({ body, headers }, secret) =>
    headers['x-slack-signature'] ===
    `v0=${hmac(secret, `v0:${headers['x-slack-request-timestamp']}:${body}`, 'hex')}`,
  svix({ body, headers }, secret) {
    // Svix's library would fall back on the webhook-* headers.
    const own = Object.entries(headers).filter(([name]) => name.startsWith('svix-'));
    return passes(() => new SvixWebhook(secret).verify(body, Object.fromEntries(own)));
  },
};

describe.each(Object.keys(verifiers))('the scheme of %s', (name) => {
  const verify = verifiers[name];

  test('verifies on deliveries and tests, beside the usual signatures', async () => {
    const { id, secret, receiver, deliver } = await addCustomer(world, formats[name]);
    await deliver();
    await sendTest(world.ctx, systemActor, id);

    expect(receiver.requests).toHaveLength(2);
    for (const request of receiver.requests) {
      const { body, headers } = request;
      expect(await verify(request, secret)).toBe(true);
      expect(await verify({ headers, body: Buffer.from(`${body} `) }, secret)).toBe(false);
      expect(passes(() => new StandardWebhook(secret).verify(body, headers))).toBe(true);
      const usual = headers['kennmarq-signature'];
      expect(Stripe.webhooks.signature.verifyHeader(body, usual, secret, 300)).toBe(true);
    }
  });
});

describe('during an overlap', () => {
  async function signers(name, customer, secrets) {
    const request = await customer.deliver();
    return Promise.all(secrets.map((secret) => verifiers[name](request, secret)));
  }

  test('a scheme with a separator has a value for each live secret', async () => {
    const customer = await addCustomer(world, formats.svix);
    const secrets = [customer.secret, await customer.rotate(), await customer.rotate()];
    expect(await signers('svix', customer, secrets)).toEqual([true, true, true]);

    secrets.push(await customer.rotate({ end_overlap: true }));
    expect(await signers('svix', customer, secrets)).toEqual([false, false, false, true]);
  });

  test('a scheme without one is signed by the oldest live secret', async () => {
    const customer = await addCustomer(world, formats.github);
    const secrets = [customer.secret, await customer.rotate()];
    world.clock.advance(12 * 3600);
    secrets.push(await customer.rotate());
    expect(await signers('github', customer, secrets)).toEqual([true, false, false]);

    world.clock.advance(12 * 3600);
    expect(await signers('github', customer, secrets)).toEqual([false, true, false]);
    world.clock.advance(12 * 3600);
    expect(await signers('github', customer, secrets)).toEqual([false, false, true]);
  });
});

const giveSecret = (customer, secret) => customer.rotate({ secret, end_overlap: true });

function isSignedByKey(header, { body, headers }, key) {
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  return headers[header] === `v1,${hmac(key, signed, 'base64')}`;
}

describe('the Standard Webhooks key', () => {
  const key = Buffer.from('twenty-five bytes of key!');
  const encoded = key.toString('base64');
  const long = `sk_${'a1B2'.repeat(16)}`;

  test.each([
    [`whsec_${encoded}`, key],
    [`whsec_${encoded.replaceAll('=', '')}`, key],
    [`acme_${encoded}`, key],
    [encoded, encoded],
    ['whsec_not base64!', 'whsec_not base64!'],
    ['whsec_abcde', 'whsec_abcde'],
    [long, long],
  ])('of the given secret %s', async (secret, expected) => {
    const customer = await addCustomer(world, { secretPrefix: 'acme_' });
    await giveSecret(customer, secret);
    expect(isSignedByKey('webhook-signature', await customer.deliver(), expected)).toBe(true);
  });

  test('stays as it was when the product changes its prefix', async () => {
    const made = await addCustomer(world, { secretPrefix: 'acme_' });
    const given = await addCustomer(world, { secretPrefix: 'acme_' });
    await giveSecret(given, `acme_${encoded}`);
    applyFormat(world, { secretPrefix: 'other_' });

    const madeKey = Buffer.from(made.secret.slice('acme_'.length), 'base64');
    expect(isSignedByKey('webhook-signature', await made.deliver(), madeKey)).toBe(true);
    expect(isSignedByKey('webhook-signature', await given.deliver(), key)).toBe(true);
  });

  test('is that of a base64 scheme too, which also decodes a secret without a prefix', async () => {
    const customer = await addCustomer(world, formats.svix);
    const cases = [];
    for (const [secret, expected] of [
      [`whsec_${encoded}`, key],
      [encoded, key],
      ['plain words', 'plain words'],
    ]) {
      await giveSecret(customer, secret);
      const request = await customer.deliver();
      expect(isSignedByKey('svix-signature', request, expected)).toBe(true);
      cases.push({ ...request, secret, genuine: true });
    }
    expectVerdicts(customer.product, cases);
  });
});

const asReceived = ({ body, headers }) => ({ body, header: (name) => headers[name.toLowerCase()] });

/** Each case is a request, a secret, and whether the two should verify. */
function expectVerdicts(product, cases) {
  const genuine = cases.map((one) => one.genuine);
  expect({
    ...runSnippets(readSnippets(product), cases),
    listen: cases.map((one) => findRequestFault(product, asReceived(one), [one.secret]) === null),
  }).toEqual({ ...fromEachSnippet(genuine), listen: genuine });
}

test.each(Object.keys(formats))('the snippets and listen follow the scheme of %s', async (name) => {
  const { product, secret, deliver, rotate } = await addCustomer(world, formats[name]);
  const [scheme] = product.signatures;
  const header = scheme.header.toLowerCase();
  const request = { ...(await deliver()), secret };
  const signedAs = (change) => ({
    ...request,
    headers: { ...request.headers, [header]: change(request.headers[header]) },
  });
  const newer = await rotate();
  const overlapping = await deliver();
  world.clock.advance(7 * 60);
  const early = await deliver();

  expectVerdicts(product, [
    { ...request, genuine: true },
    { ...overlapping, secret, genuine: true },
    { ...overlapping, secret: newer, genuine: scheme.separator !== undefined },
    { ...early, secret, genuine: !scheme.signs.includes('{timestamp}') },
    { ...request, secret: newer, genuine: false },
    { ...request, secret: '', genuine: false },
    { ...request, body: Buffer.from(`${request.body} `), genuine: false },
    { ...request, headers: {}, genuine: false },
    { ...signedAs((value) => value.replace(/(,|$)/, 'zz$1')), genuine: false },
    { ...signedAs((value) => `é${value.slice(1)}`), genuine: false },
  ]);
});

test('listen knows a request of the earlier sender by its signature header', () => {
  const products = [formats.github, formats.slack].map(productWith);
  const productOf = (headers) => findProductOf(asReceived({ headers }), products);
  expect(productOf({ 'x-slack-signature': 'v0=1' })).toBe(products[1]);
  expect(productOf({ 'x-other': '1' })).toBeUndefined();
});

test('the manual shows the formats that are tested here', () => {
  const page = readFileSync('docs/reference/wire-format.md', 'utf8');
  const shown = [...page.matchAll(/```json\n(.*?)```/gs)].map(([, json]) => JSON.parse(json));
  for (const name of Object.keys(verifiers)) expect(shown).toContainEqual(formats[name]);
});
