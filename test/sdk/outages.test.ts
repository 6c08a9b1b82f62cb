import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '@/sdk/src/client';
import { sharedWorld } from '../support/world';
import { PATIENCE, relay, startBackend } from './backend';

const world = sharedWorld();

const reset = ({ response }) => response.destroy();

function loseFirstAnswer(proxy) {
  proxy.handle = async ({ forward, response }) => {
    await forward();
    proxy.handle = relay;
    response.destroy();
  };
}

describe('an outage', () => {
  test.each([
    ['resets', reset],
    ['503s', ({ response }) => response.writeHead(503).end('{"code":"unavailable"}')],
    ['a proxy’s 404s', ({ response }) => response.writeHead(404).end('No such backend')],
    ['a maintenance page', ({ response }) => response.writeHead(200).end('<h1>Back soon</h1>')],
  ])('of %s is reported once, and loses nothing', async (_name, handle) => {
    const backend = await startBackend(world, { holdMs: 0 });
    const { client, proxy, event } = backend;
    proxy.handle = handle;
    client.publish(event('a'));
    await expect.poll(() => proxy.requests.length, PATIENCE).toBeGreaterThan(1);
    client.publish(event('b'));
    proxy.handle = relay;

    await expect.poll(backend.storedMarks, PATIENCE).toEqual(['a', 'b']);
    expect(proxy.requests.at(-1).events[0]).toEqual(proxy.requests[0].events[0]);
    expect(backend.outages).toMatchObject([{ code: 'unreachable' }]);
    expect(backend.givenUp).toEqual([]);
  });

  test('that loses the answer makes no second event', async () => {
    const { client, proxy, event, storedMarks } = await startBackend(world);
    loseFirstAnswer(proxy);
    client.publish(event('a'));
    client.publish(event('b'));
    await client.close();

    expect(proxy.requests).toHaveLength(2);
    expect(await storedMarks()).toEqual(['a', 'b']);
  });

  test('keeps what fits in the buffer, and reports the rest in a form to publish again', async () => {
    const backend = await startBackend(world, { maxBufferBytes: 3500 });
    const { client, proxy, event, givenUp, storedMarks } = backend;
    const manifest = 'x'.repeat(900);
    proxy.handle = reset;
    for (const mark of 'abcde') client.publish(event(mark, { manifest }));
    await expect.poll(() => backend.outages, PATIENCE).toHaveLength(1);
    expect(givenUp.map(({ code }) => code)).toEqual(['buffer_full', 'buffer_full']);

    proxy.handle = relay;
    await expect.poll(storedMarks, PATIENCE).toEqual([...'abc']);
    for (const one of givenUp) await client.publishAndWait(one.event);
    expect(await storedMarks()).toEqual([...'abcde']);
  });
});

describe('close', () => {
  test('gives up what is unconfirmed, which can be published again without a duplicate', async () => {
    const { api, key, client, proxy, event, givenUp, stored } = await startBackend(world, {
      holdMs: 0,
    });
    proxy.handle = ({ forward }) => forward();
    client.publish(event('a'));
    await expect.poll(stored, PATIENCE).toHaveLength(1);
    await client.close({ timeoutMs: 50 });
    expect(givenUp).toMatchObject([{ code: 'closed' }]);

    const saved = JSON.stringify(givenUp[0].event);
    const { id } = await createClient({ url: api.url, key }).publishAndWait(JSON.parse(saved));
    expect(await stored()).toMatchObject([{ id }]);
  });

  test('waits for the callback, and reports what comes afterwards', async () => {
    const saved = [];
    const onGiveUp = async (_event, error) => saved.push(await sleep(20, error.code));
    const { client, event } = await startBackend(world, { onGiveUp });
    client.publish({ ...event('a'), type: 'x' });
    await client.close();
    expect(saved).toEqual(['unknown_type']);

    client.publish(event('b'));
    await client.close();
    expect(saved).toEqual(['unknown_type', 'closed']);
  });
});

describe('publishAndWait', () => {
  test('resolves with the id of the one committed event, after a lost answer too', async () => {
    const { client, proxy, event, stored } = await startBackend(world);
    loseFirstAnswer(proxy);
    const { id } = await client.publishAndWait(event('a'));
    expect(await stored()).toMatchObject([{ id }]);
  });

  test('rejects with the cause', async () => {
    const { client, proxy, event, givenUp } = await startBackend(world);
    const refusalOf = (...args) => client.publishAndWait(...args).catch(({ code }) => code);
    expect(await refusalOf({ ...event('a'), type: 'x' })).toBe('unknown_type');
    expect(await refusalOf(null)).toBe('invalid_event');

    proxy.handle = () => {};
    expect(await refusalOf(event('a'), { timeoutMs: 100 })).toBe('unreachable');
    expect(givenUp).toEqual([]);
  });
});

describe('the example in the docs', () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync('docs/guides/client.md', 'utf8'));

  async function runExample(change) {
    const backend = await startBackend(world);
    const { outputFiles } = await build({
      stdin: {
        contents: change(example.replace('acme', backend.organization.externalId)),
        resolveDir: '.',
      },
      alias: { 'postbode/client': './sdk/src/client.ts' },
      bundle: true,
      platform: 'node',
      write: false,
    });
    const child = spawn(process.execPath, ['-e', outputFiles[0].text], {
      env: { POSTBODE_URL: backend.api.url, POSTBODE_KEY: backend.key },
      stdio: 'inherit',
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [code] = await once(child, 'exit');
    return { code, marks: await backend.storedMarks() };
  }

  test('sends its event before the script ends by itself', async () => {
    expect(await runExample((code) => code)).toEqual({ code: 0, marks: ['mk_1'] });
  });

  test('sends what it holds on SIGTERM', async () => {
    const asServer = (code) =>
      `${code}; setInterval(() => {}, 1000); process.kill(process.pid, 'SIGTERM');`;
    expect(await runExample(asServer)).toEqual({ code: 0, marks: ['mk_1'] });
  });
});
