import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createLookups } from '@/lib/destinations/http/lookups';
import { startSender } from './fixture';

async function startNamedReceiver() {
  const fixture = await startSender();
  const receiver = await fixture.addReceiver();
  function urlOf(name: string) {
    fixture.allowedOrigins.add(`https://${name}:${receiver.port}`);
    return `https://${name}:${receiver.port}/`;
  }
  return { ...fixture, receiver, urlOf };
}

/** The guard alone, which opens no connection whatever the addresses. */
async function guardedLookup(addresses: string[]) {
  const { dns } = await startSender();
  dns.records.set('hooks.receiver.test', addresses);
  return promisify(createLookups([dns.address]).guarded)('hooks.receiver.test', { all: true });
}

test('the guard hands the socket the addresses that it checked', async () => {
  expect(await guardedLookup(['2606:4700::1', '93.184.215.14'])).toEqual([
    { address: '93.184.215.14', family: 4 },
    { address: '2606:4700::1', family: 6 },
  ]);
});

test.each(['127.0.0.1', '::1'])('one answer of %s refuses the whole name', async (address) => {
  await expect(guardedLookup(['93.184.215.14', address])).rejects.toMatchObject({
    failureCause: 'address_refused',
  });
});

test('a saved URL whose origin is no longer allowed gets nothing', async () => {
  const { post, addReceiver, allowedOrigins } = await startSender();
  const receiver = await addReceiver();
  allowedOrigins.clear();

  expect(await post(`${receiver.origin}/`)).toMatchObject({ cause: 'address_refused' });
  expect(receiver.connections.total).toBe(0);
});

// Only Linux answers on all of 127.0.0.0/8.
test.runIf(process.platform === 'linux')('a second address is tried', async () => {
  const { dns, post, urlOf, receiver } = await startNamedReceiver();
  const stopped = createServer().listen(receiver.port, '127.0.0.2');
  await once(stopped, 'listening');
  await once(stopped.close(), 'close');
  dns.records.set('two.receiver.test', ['127.0.0.2', '127.0.0.1']);
  expect(await post(urlOf('two.receiver.test'))).toMatchObject({ status: 200 });
});

test('a trailing dot does not upset the certificate', async () => {
  const { dns, post, urlOf } = await startNamedReceiver();
  dns.records.set('dot.receiver.test', ['127.0.0.1']);
  expect(await post(urlOf('dot.receiver.test.'))).toMatchObject({ status: 200 });
});

test('a failed look-up has its cause, and is not remembered', async () => {
  const { dns, post, urlOf } = await startNamedReceiver();
  const url = urlOf('new.receiver.test');

  expect(await post(url)).toMatchObject({ cause: 'name_not_found' });
  dns.records.set('new.receiver.test', 'fail');
  expect(await post(url)).toMatchObject({ cause: 'name_lookup_failed' });
  dns.records.set('new.receiver.test', ['127.0.0.1']);
  expect(await post(url)).toMatchObject({ status: 200 });
});

test('a name server that ignores questions for IPv6 does not stop delivery', async () => {
  const { dns, post, urlOf } = await startNamedReceiver();
  dns.records.set('old.receiver.test', ['127.0.0.1']);
  dns.ignoresIPv6 = true;
  expect(await post(urlOf('old.receiver.test'))).toMatchObject({ status: 200 });
});

test('names that stall hold up no other, and fail as look-ups', async () => {
  const { dns, post, urlOf } = await startNamedReceiver();
  dns.records.set('quick.receiver.test', ['127.0.0.1']);
  const stalled = Array.from({ length: 20 }, (_, index) => {
    dns.records.set(`slow${index}.receiver.test`, 'stall');
    return post(urlOf(`slow${index}.receiver.test`), { timeoutMs: 2000 });
  });

  const first = await Promise.race([...stalled, post(urlOf('quick.receiver.test'))]);

  expect(first).toMatchObject({ status: 200 });
  for (const result of await Promise.all(stalled)) expect(result.cause).toBe('name_lookup_failed');
});
