import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { checkCustomHeaders } from '@/lib/destinations/http/custom-headers';
import { cleanEndpointUrl } from '@/lib/destinations/http/endpoint-url';
import { signedHeaders } from '@/lib/destinations/http/signature';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { sharedWorld } from '../support/world';
import { addCustomer, applyFormat } from './customer';
import { formats, productWith } from './formats';

const world = sharedWorld();

describe('headers', () => {
  test('are filled in, and take the place of the usual user agent and content type', async () => {
    const headers = {
      'user-agent': 'Shop/2',
      'Content-Type': 'application/json; charset=utf-8',
      'X-About': '{type} {id}@{timestamp} {id}',
    };
    const { deliver, receiver } = await addCustomer(world, { headers });
    const names = [];
    receiver.server.on('request', (request) => names.push(...request.rawHeaders));
    const { eventId, headers: sent } = await deliver();

    expect(sent).toMatchObject({
      'user-agent': 'Shop/2',
      'content-type': 'application/json; charset=utf-8',
      'x-about': `mark.completed ${eventId}@${world.clock.now().getTime() / 1000} ${eventId}`,
    });
    expect(names.filter((name) => /^(user-agent|content-type)$/i.test(name))).toHaveLength(2);
  });

  test('are left out where a chat service would refuse them', async () => {
    const headers = { 'Content-Type': 'application/vnd.shop+json', 'X-Shop': '{type}' };
    const signatures = [{ ...formats.github.signatures[0], header: 'Authorization' }];
    const { id, receiver } = await addCustomer(world, { headers, signatures }, { format: 'teams' });
    await sendTest(world.ctx, systemActor, id);

    const { headers: sent } = receiver.requests[0]!;
    expect(sent).toMatchObject({ 'content-type': 'application/json', 'x-shop': 'ping' });
    expect(sent).not.toHaveProperty('authorization');
  });

  test('cannot be replaced by those of an endpoint, however they are spelled', () => {
    const product = productWith(formats.github);
    const outgoing = { id: 'i', type: 't', body: Buffer.from('{}'), now: new Date(), isTest: true };
    const names = signedHeaders(product, [], outgoing).map(([name]) => name);
    expect(names).toContain('X-Hub-Signature');

    for (const name of names) {
      for (const spelling of [name, name.toUpperCase().replaceAll('-', '_')]) {
        expect(() => checkCustomHeaders(product, { [spelling]: 'x' })).toThrow(
          /cannot be replaced/,
        );
      }
    }
  });

  test('win over a custom header that was saved before the product had them', async () => {
    const headers = { 'x-github-event': 'mine', X_Hub_Signature: 'mine', Authorization: 'kept' };
    const { deliver } = await addCustomer(world, {}, { headers });
    applyFormat(world, formats.github);

    const { headers: sent } = await deliver();
    expect(sent).toMatchObject({ 'x-github-event': 'mark.completed', authorization: 'kept' });
    expect(sent).not.toHaveProperty('x_hub_signature');
  });
});

describe('ports', () => {
  const clean = (url, ports) => () => cleanEndpointUrl(url, new Set(), ports);

  test.each([
    ['https://example.com:8443/', [443], /must use port 443/],
    ['https://example.com:9443/', [443, 8443], /one of these ports: 443, 8443/],
    ['https://example.com/', [8443], /one of these ports: 8443/],
    ['https://example.com:0/', 'any', /1-65535/],
    ['http://example.com:8080/', 'any', /https/],
    ['https://127.0.0.1:8443/', 'any', /not an IP address/],
    ['https://localhost:8443/', 'any', /public host name/],
  ])('%s is refused with %j', (url, ports, message) => {
    expect(clean(url, ports)).toThrow(message);
  });

  test('an allowed port is saved, and the address guard holds on it', async () => {
    const receiver = await world.addReceiver();
    world.dns.records.set('hooks.receiver.test', ['127.0.0.1']);
    const origin = `https://hooks.receiver.test:${receiver.port}`;
    const organization = await world.addOrganization('kennmarq');
    const create = () => createEndpoint(world.ctx, systemActor, organization, { url: origin });

    applyFormat(world, {});
    await expect(create()).rejects.toMatchObject({ details: { reason: 'url_wrong_port' } });
    applyFormat(world, { ports: [receiver.port] });
    const { id } = await create();
    applyFormat(world, { ports: 'any' });
    const moved = await updateEndpoint(world.ctx, systemActor, id, { url: `${origin}/new` });
    expect(moved.url).toBe(`${origin}/new`);

    const refused = { cause: 'address_refused' };
    expect(await sendTest(world.ctx, systemActor, id)).toMatchObject(refused);
    const asked = world.dns.questions.length;
    expect(asked).toBeGreaterThan(0);

    // Once the port is withdrawn, the name is not even looked up.
    applyFormat(world, {});
    expect(await sendTest(world.ctx, systemActor, id)).toMatchObject(refused);
    expect(world.dns.questions).toHaveLength(asked);
    expect(receiver.connections.total).toBe(0);
  });
});
