import { createHmac } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { spawnPostbode } from '../support/process';

const SECRET = 'whsec_the-secret-of-an-endpoint';
const BODY = '{"b":1,"2":[],"f":1.10,"n":9007199254740993,"list":[{"a":"x"}]}';

async function listen(args: string[], input?: string) {
  const listener = spawnPostbode(['listen', '--port', '0', ...args], { input });
  onTestFinished(async () => expect(await listener.stop()).toBe(0));
  const [, origin] = await listener.waitForOutput(/Listening at (\S+)/);

  function post(body: string, secret = SECRET) {
    const time = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
    const headers = {
      'Acme-Signature': `t=${time},v1=${signature}`,
      'Acme-Event-Type': 'order.paid',
      'Acme-Event-Id': 'evt_1',
    };
    return fetch(`${origin}/hooks`, { method: 'POST', headers, body });
  }
  return { ...listener, post };
}

describe('postbode listen', () => {
  it('verifies a delivery, and prints it with its digits and order intact', async () => {
    const listener = await listen(['--secret', SECRET]);
    expect((await listener.post(BODY)).status).toBe(200);

    await listener.waitForOutput(/POST {2}\/hooks {2}order.paid {2}evt_1\nverified/);
    expect(listener.logs()).toContain(
      '{\n  "b": 1,\n  "2": [],\n  "f": 1.10,\n  "n": 9007199254740993,\n' +
        '  "list": [\n    {\n      "a": "x"\n    }\n  ]\n}',
    );
  });

  it('refuses another secret than the pasted one, and says why', async () => {
    const listener = await listen([], ` ${SECRET} \n`);
    await listener.waitForOutput(/Verifying with that secret/);
    expect((await listener.post(BODY)).status).toBe(200);
    expect((await listener.post(BODY, 'another')).status).toBe(401);
    await listener.waitForOutput(/REFUSED: No signature matches/);
  });

  it('answers with the chosen status, after the chosen delay', async () => {
    const listener = await listen(['--status', '503', '--delay', '300']);
    const startedAt = performance.now();
    expect((await listener.post(BODY)).status).toBe(503);
    expect(performance.now() - startedAt).toBeGreaterThan(290);
  });

  it('does not let a body steer the terminal', async () => {
    const listener = await listen([]);
    await listener.post('\u001b[2Jwiped');
    await listener.waitForOutput(/\\u001b\[2Jwiped/);
  });

  it('names the products that it knows, when asked for another', async () => {
    const { code, stderr } = await spawnPostbode(['listen', '--product', 'shop']).exited;
    expect(code).toBe(1);
    expect(stderr).toMatch(/--product.*no product "shop".*kennmarq, korzen/);
  });

  it('names a bad option', async () => {
    const { code, stderr } = await spawnPostbode(['listen', '--status', 'ok']).exited;
    expect(code).toBe(1);
    expect(stderr).toMatch(/--status.*whole number from 200 to 599/);
  });
});
