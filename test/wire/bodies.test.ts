import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { sendTest } from '@/lib/endpoints/send-test';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { indentJson } from '@/lib/history/indent-json';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { sharedWorld } from '../support/world';
import { addCustomer, applyFormat } from './customer';

const world = sharedWorld();

const SPACED =
  '{ "mark_id": "\\u00e9 \\/ 😊",\r\n\t"2": [ ], "bytes": 9007199254740993, "f": 1.10 }';
const MINIFIED = '{"mark_id":"\\u00e9 \\/ 😊","2":[],"bytes":9007199254740993,"f":1.10}';

function format(members = {}, type = {}) {
  const eventTypes = { 'mark.completed': { description: 'Marked.', ...type } };
  return { body: 'data', translations: {}, referenceFields: ['mark_id'], eventTypes, ...members };
}

const deliveriesOf = ({ id }) => world.ctx.db.delivery.findMany({ where: { endpointId: id } });

describe('with "body": "data"', () => {
  test('the body is the published data, byte for byte', async () => {
    const customer = await addCustomer(world, format());
    const { body, headers, eventId } = await customer.deliver(SPACED);
    expect(body.toString()).toBe(SPACED);
    expect(headers).toMatchObject({
      'kennmarq-event-id': eventId,
      'kennmarq-event-type': 'mark.completed',
    });
    expect(indentJson(SPACED)).toBe(indentJson(MINIFIED));
  });

  test('members outside the fields still never leave', async () => {
    const customer = await addCustomer(world, format({}, { fields: ['mark_id', 'f'] }));
    const whole = '{ "f": 1.10, "mark_id": "m" }';
    expect(String((await customer.deliver(whole)).body)).toBe(whole);
    const cut = await customer.deliver('{ "f": 1.10, "private": 1, "mark_id": "m" }');
    expect(String(cut.body)).toBe('{"f":1.10,"mark_id":"m"}');
  });

  test('white space counts towards the limit, and makes no other event of a repeat', async () => {
    const { publish } = await addCustomer(world, format());
    const padded = `{${' '.repeat(256 * 1024)}}`;
    await expect(publish(padded)).rejects.toMatchObject({ code: 'too_large' });

    const key = '"idempotency_key":"once",';
    expect(await publish(SPACED, key)).toBe(await publish(MINIFIED, key));
  });

  test('a test and an example are data alone, and say in a header that they are tests', async () => {
    const { id, receiver, bodies } = await addCustomer(world, format({}, { example: { a: 1 } }));
    await sendTest(world.ctx, systemActor, id);
    await sendTest(world.ctx, systemActor, id, { event_type: 'mark.completed' });

    expect(bodies()).toEqual([{ message: 'This is a test from Kennmarq.' }, { a: 1 }]);
    expect(receiver.requests.map(({ headers }) => headers)).toMatchObject([
      { 'kennmarq-event-type': 'ping', 'kennmarq-test': 'true' },
      { 'kennmarq-event-type': 'mark.completed', 'kennmarq-test': 'true' },
    ]);
  });

  test('batches, summaries and chat messages keep their own bodies', async () => {
    const members = format({ modes: ['event', 'batch', 'summary'], summaryMinutes: [1] });
    const batch = await addCustomer(world, members, { mode: 'batch' });
    const summary = await world.addEndpoint(batch.organization, { mode: 'summary' });
    const chat = await world.addEndpoint(batch.organization, { mode: 'event', format: 'slack' });
    await batch.publish('{ "mark_id": "m-1" }');
    await batch.publish('{ }');
    await world.work(75);

    const at = expect.any(String);
    expect(batch.bodies()).toMatchObject([{ events: [{ at, mark_id: 'm-1' }, { at }] }]);
    expect(summary.bodies()).toMatchObject([{ type: 'summary', 'mark.completed': 2 }]);
    expect(chat.bodies()[0].text).toContain('Kennmarq');
    expect(JSON.stringify(chat.bodies()[0].blocks)).toContain('m-1');
  });
});

test.each([
  ['data', 'event'],
  ['event', 'data'],
])('a delivery drafted as %s keeps its bytes once the file says %s', async (before, after) => {
  const customer = await addCustomer(world, format({ body: before }));
  const { receiver } = customer;
  receiver.respond = () => 500;
  const first = String((await customer.deliver(MINIFIED)).body);
  expect(first === MINIFIED).toBe(before === 'data');

  applyFormat(world, format({ body: after }));
  receiver.respond = () => 200;
  await world.work(90);
  const [delivery] = await deliveriesOf(customer);
  await resendDelivery(world.ctx, systemActor, delivery.id);
  await world.work(1);

  expect(receiver.requests.map(({ body }) => String(body))).toEqual([first, first, first]);
  expect((await getDelivery(world.ctx, systemActor, delivery.id)).body).toBe(first);
  expect(String((await customer.deliver(MINIFIED)).body) === MINIFIED).toBe(after === 'data');
});

test('an ordinary product stores neither spacing nor details', async () => {
  const customer = await addCustomer(world, format({ body: 'event' }));
  expect(String((await customer.deliver(SPACED)).body)).toContain(`"data":${MINIFIED},`);
  expect(await deliveriesOf(customer)).toMatchObject([{ body: null, details: null }]);
});
