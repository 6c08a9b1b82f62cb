import { expect, test } from 'vitest';
import { startSender } from './fixture';

test('a name that leads to loopback is refused at each attempt, without its address', async () => {
  const { dns, post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  dns.records.set('hooks.receiver.test', ['127.0.0.1']);
  const url = `https://hooks.receiver.test:${receiver.port}/`;
  const refused = { cause: 'address_refused', error: expect.not.stringContaining('127') };

  expect(await post(url, { ports: 'any' })).toMatchObject(refused);
  const asked = dns.questions.length;
  expect(await post(url, { ports: 'any' })).toMatchObject(refused);

  expect(dns.questions.length).toBeGreaterThan(asked);
  expect(receiver.connections.total).toBe(0);
});
