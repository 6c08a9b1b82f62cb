import fc from 'fast-check';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { findFault, readWebhook, verify } from '@/sdk/src/verify';

const now = new Date('2027-01-01T00:00:00Z');
const secret = 'whsec_new';
const body = '{"type":"test","id":"1","text":"ñ😊"}';

function sign(payload: string, key = secret, secondsAgo = 0) {
  const timestamp = now.getTime() / 1000 - secondsAgo;
  return Stripe.webhooks.generateTestHeaderString({ payload, secret: key, timestamp });
}

const signature = sign(body);
const twoSignatures = `${signature},${sign(body, 'whsec_old').split(',')[1]}`;

test.each([
  ['the header', { signature }],
  ['a space after the comma', { signature: signature.replace(',', ', ') }],
  ['two v1, with the new secret', { signature: twoSignatures }],
  ['two v1, with the old secret', { signature: twoSignatures, secret: 'whsec_old' }],
  ['an unknown scheme beside v1', { signature: `${signature},v2=abc` }],
  ['one of several secrets', { secret: ['whsec_other', secret] }],
  ['a secret read from a file', { secret: `${secret}\n` }],
  ['a Buffer', { body: Buffer.from(body) }],
  ['an ArrayBuffer', { body: new TextEncoder().encode(body).buffer }],
  ['five minutes ago', { signature: sign(body, secret, 300) }],
  ['five minutes ahead', { signature: sign(body, secret, -300) }],
])('accepts %s', (_name, change) => {
  expect(verify({ body, signature, secret, now, ...change })).toBe(true);
});

test.each([
  ['no header', { signature: undefined }, /missing/],
  ['t=x', { signature: signature.replace(/t=\d+/, 't=x') }, /not of the form/],
  ['junk after the hex', { signature: `${signature}zz` }, /not of the form/],
  ['a shortened v1', { signature: signature.slice(0, -2) }, /not of the form/],
  ['another secret', { secret: 'whsec_old' }, /No signature matches/],
  ['an altered body', { body: `${body} ` }, /No signature matches/],
  ['an empty secret', { secret: '', signature: sign(body, '') }, /No secret/],
  ['a parsed body', { body: JSON.parse(body) }, /raw bytes/],
  ['an old signature', { signature: sign(body, secret, 301) }, /301 s/],
  ['a future signature', { signature: sign(body, secret, -301) }, /301 s/],
  ['a tolerance that is no number', { toleranceSeconds: NaN }, /from now/],
])('refuses %s, and can say why', (_name, change, fault) => {
  const request = { body, signature, secret, now, ...change };
  expect(verify(request)).toBe(false);
  expect(readWebhook(request)).toBeNull();
  expect(findFault(request)).toMatch(fault);
});

test('never throws', () => {
  const anything = fc.anything({ withTypedArray: true, withBigInt: true, withNullPrototype: true });
  const property = fc.property(
    fc.constantFrom('body', 'signature', 'secret'),
    anything,
    (key, value) => {
      expect(verify({ body, signature, secret, now, [key]: value })).toBe(false);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(verify(undefined as never)).toBe(false);
});

test.each([
  [{ object: 'event', type: 'test', data: {} }, { kind: 'event' }],
  [
    { type: 'decisions', decisions: [{ at: 'a' }], dropped: 2 },
    { kind: 'batch', items: [{ at: 'a' }] },
  ],
  [
    { type: 'summary', from: 'a', to: 'b', bot: 9 },
    { kind: 'summary', counts: { bot: 9 } },
  ],
  [{ type: 'test', at: 'a' }, { kind: 'test' }],
  [{ type: 'digest', new_member: 1 }, { kind: 'unknown' }],
])('reads %j', (sent, expected) => {
  const text = JSON.stringify(sent);
  const webhook = readWebhook({ body: text, signature: sign(text), secret, now });
  expect(webhook).toEqual({ ...expected, body: sent });
});

test('an integer that a number would round keeps its digits, as a string', () => {
  const text = String.raw`{"type":"order","ids":[9007199254740993,-9007199254740993,9007199254740991],
    "share":0.12345678901234567890,"note":"a \" 9007199254740993 \\"}`;
  expect(readWebhook({ body: text, signature: sign(text), secret, now })?.body).toEqual({
    type: 'order',
    ids: ['9007199254740993', '-9007199254740993', 9007199254740991],
    share: Number('0.12345678901234567890'),
    note: 'a " 9007199254740993 \\',
  });
});
