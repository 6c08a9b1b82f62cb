import { expect, test, vi } from 'vitest';
import { startSender } from './fixture';

// Without the rule on ports, a guarded URL can name the test's own receiver.
vi.mock('@/lib/destinations/http/endpoint-url', async (original) => ({
  ...(await original<object>()),
  findBrokenOriginRule: () => null,
}));

test('a name that leads to loopback is refused at each attempt, without its address', async () => {
  const { dns, post, addReceiver } = await startSender();
  const receiver = await addReceiver();
  dns.records.set('hooks.receiver.test', ['127.0.0.1']);
  const url = `https://hooks.receiver.test:${receiver.port}/`;
  const refused = { cause: 'address_refused', error: expect.not.stringContaining('127') };

  expect(await post(url)).toMatchObject(refused);
  const asked = dns.questions.length;
  expect(await post(url)).toMatchObject(refused);

  expect(dns.questions.length).toBeGreaterThan(asked);
  expect(receiver.connections.total).toBe(0);
});
