import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { listAuditEntries } from '@/lib/audit/list-audit-entries';
import { exportDeliveries } from '@/lib/history/deliveries/export-deliveries';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { getEndpoint, listEndpoints } from '@/lib/endpoints/read-endpoints';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { getOverview } from '@/lib/overview/get-overview';
import { search } from '@/lib/history/search/search';
import { getSetup } from '@/lib/endpoints/setup/get-setup';
import { dumpDatabase, KORZEN_DELAYS, pipelineWorld } from './fixture';

const world = pipelineWorld();

const PATH = '/hooks/PathToken4711?key=QueryToken0815';
const HEADER_VALUE = 'Bearer HeaderToken1234';
const ANY_TOKEN = /PathToken|QueryToken|HeaderToken/;

/** Its receiver answers 404, and repeats the path and the header. */
async function endpointWithTokens() {
  const organization = await world.addOrganization('korzen');
  const receiver = await world.addReceiver(({ path, headers }, response) => {
    response.writeHead(404).end(`Cannot POST ${path} as ${headers.authorization}`);
  });
  const endpoint = await world.call(createEndpoint, organization, {
    url: receiver.origin + PATH,
    headers: { Authorization: HEADER_VALUE },
  });
  return { organization, receiver, endpoint };
}

function user(staffRole, memberships = []) {
  const email = 'someone@vendor.example';
  return { kind: 'user', userId: '', email, staffRole, memberships: new Map(memberships) };
}

describe('tokens in a URL and a header', () => {
  it('reach the receiver, and are in no log, e-mail, error or view of support', async () => {
    const newMail = await world.openMailbox();
    const { organization, receiver, endpoint } = await endpointWithTokens();
    const eventId = await world.publish(organization);
    await world.workThrough([1, ...KORZEN_DELAYS]);
    const test = await world.call(sendTest, endpoint.id);
    const mails = await newMail();

    expect(receiver.requests[0]).toMatchObject({
      path: PATH,
      headers: { authorization: HEADER_VALUE },
    });
    expect(test.response).toContain('Cannot POST');
    expect(mails).toMatchObject([{ text: expect.stringContaining(receiver.origin) }]);

    const asSupport = (service, ...input) => service(world.ctx, user('support'), ...input);
    const views = [
      await asSupport(getEndpoint, endpoint.id),
      await asSupport(getEvent, eventId),
      await asSupport(getDelivery, test.deliveryId),
      await asSupport(search, { q: endpoint.id }),
      await asSupport(getOverview),
      await asSupport(listAuditEntries, organization),
      await text(asSupport(exportDeliveries, {})),
    ];
    for (const view of views) expect(JSON.stringify(view)).toContain(receiver.origin);
    expect(JSON.stringify([test, mails, world.logLines, views])).not.toMatch(ANY_TOKEN);
  });

  it('are not repeated by a refusal', async () => {
    const { endpoint } = await endpointWithTokens();
    const inputs = [
      { url: `http://hooks.receiver.test${PATH}` },
      { url: `https://user:PathToken@hooks.receiver.test/` },
      { url: `hooks PathToken` },
      { headers: { Authorization: `${HEADER_VALUE}\r\nX-More: 1` } },
    ];
    for (const input of inputs) {
      const refusal = await world.call(updateEndpoint, endpoint.id, input).catch((error) => error);
      expect(refusal.code).toMatch(/^invalid_/);
      expect(refusal.message + JSON.stringify(refusal.details)).not.toMatch(ANY_TOKEN);
    }
  });

  it('are shown, of the URL alone, only to owners, operators and admin keys', async () => {
    const { organization, endpoint } = await endpointWithTokens();
    const portal = (role) => ({ kind: 'portal', email: '', organizationId: organization.id, role });
    const actors = {
      owner: user(null, [[organization.id, 'owner']]),
      member: user(null, [[organization.id, 'member']]),
      support: user('support', [[organization.id + 1, 'owner']]),
      operator: user('operator'),
      portalOwner: portal('owner'),
      portalMember: portal('member'),
      readKey: world.key('korzen', 'read'),
      adminKey: world.key('korzen', 'admin'),
    };

    const seeing = [];
    for (const [name, actor] of Object.entries(actors)) {
      const shown = JSON.stringify([
        await getEndpoint(world.ctx, actor, endpoint.id),
        await getSetup(world.ctx, actor, organization),
        await listEndpoints(world.ctx, actor, organization),
      ]);
      expect(shown).not.toContain('HeaderToken');
      if (ANY_TOKEN.test(shown)) seeing.push(name);
    }
    expect(seeing).toEqual(['owner', 'operator', 'portalOwner', 'adminKey']);
  });

  it('are, like the secrets, nowhere readable in the database', async () => {
    const { organization, receiver, endpoint } = await endpointWithTokens();
    const { secret } = await world.call(rotateSecret, endpoint.id);
    await world.call(updateEndpoint, endpoint.id, { url: `${endpoint.url}&again=QueryToken` });
    await world.publish(organization);
    await world.workThrough([1, ...KORZEN_DELAYS]);

    const dump = (await dumpDatabase(world.ctx.db)).join('\n');
    expect(dump).toContain(receiver.origin);
    expect(dump).not.toMatch(ANY_TOKEN);
    for (const value of [endpoint.secret, secret, endpoint.url]) {
      for (const encoding of ['utf8', 'hex', 'base64', 'base64url']) {
        expect(dump).not.toContain(Buffer.from(value).toString(encoding).slice(0, 60));
      }
    }
  });
});
