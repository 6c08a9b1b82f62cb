import { expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { listAuditEntries } from '@/lib/audit/list-audit-entries';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { sharedWorld } from '../support/world';

const world = sharedWorld();
const token = 'tok_4fJ9x2LmQ8vB';
const headers = { Authorization: `Bearer ${token}`, 'X-Tenant': 'acme-west' };
const received = { authorization: `Bearer ${token}`, 'x-tenant': 'acme-west' };

async function endpointWithHeaders() {
  const organization = await world.addOrganization('kennmarq');
  const endpoint = await world.addEndpoint(organization, { headers });
  const update = (input) => updateEndpoint(world.ctx, systemActor, endpoint.id, input);
  async function nextHeaders() {
    await world.publish(organization);
    await world.work();
    return endpoint.receiver.requests.at(-1).headers;
  }
  return { organization, endpoint, update, nextHeaders };
}

async function allRows() {
  const [{ text }] = await world.ctx.db.$queryRaw`
    SELECT string_agg(query_to_xml(format('TABLE %I.%I', schemaname, tablename), false, false, '')::text, '') AS text
    FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`;
  return text;
}

test('deliveries and tests carry the headers beside ours', async () => {
  const { endpoint, nextHeaders } = await endpointWithHeaders();
  await nextHeaders();
  await sendTest(world.ctx, systemActor, endpoint.id);

  const expected = { headers: { ...received, 'user-agent': 'Kennmarq-Webhooks/1' } };
  expect(endpoint.receiver.requests).toMatchObject([expected, expected]);
});

test('they stay through other changes, and are replaced or removed as a whole', async () => {
  const { update, nextHeaders } = await endpointWithHeaders();
  await update({ rate_limit_per_minute: null, event_types: ['mark.completed'] });
  expect(await nextHeaders()).toMatchObject(received);

  await update({ headers: { ' X-Tenant ': ' acme-east\n' } });
  const replaced = await nextHeaders();
  expect([replaced.authorization, replaced['x-tenant']]).toEqual([undefined, 'acme-east']);

  expect(await update({ headers: null })).toMatchObject({ headerNames: [] });
  expect(await nextHeaders()).not.toHaveProperty('x-tenant');
});

test('they follow the URL within its origin, and to another only when given again', async () => {
  const { endpoint, update, nextHeaders } = await endpointWithHeaders();
  const { origin: url } = await world.addReceiver();
  await expect(update({ url })).rejects.toMatchObject({
    code: 'invalid_request',
    details: { field: 'headers' },
  });

  await update({ url: `${endpoint.receiver.origin}/moved` });
  expect(await nextHeaders()).toMatchObject(received);
  expect(endpoint.receiver.requests.at(-1).path).toBe('/moved');

  expect((await update({ url, headers })).headerNames).toHaveLength(2);
  expect((await update({ url: endpoint.receiver.origin, headers: null })).headerNames).toEqual([]);
  expect((await update({ url })).url).toBe(`${url}/`);
});

test('a retry has the headers as they are by then', async () => {
  const { endpoint, update, nextHeaders } = await endpointWithHeaders();
  endpoint.receiver.respond = (request) => (request.headers['x-key'] === 'right' ? 200 : 401);
  await nextHeaders();
  await update({ headers: { 'X-Key': 'right' } });
  await world.work(60);

  const { lastAttempt } = await getEndpoint(world.ctx, systemActor, endpoint.id);
  expect(lastAttempt).toMatchObject({ status: 200 });
});

test('a value is in no answer, row or log, even if the receiver echoes it', async () => {
  const { organization, endpoint, nextHeaders } = await endpointWithHeaders();
  endpoint.receiver.respond = (request, response) =>
    void response.writeHead(401).end(`Refused: ${request.headers.authorization}, or ${token}.`);
  await nextHeaders();

  const owner = await world.person(organization.ownerEmail);
  const view = await getEndpoint(world.ctx, owner, endpoint.id);
  const delivery = await getDelivery(world.ctx, owner, view.lastAttempt.deliveryId);
  const tested = await sendTest(world.ctx, owner, endpoint.id);
  const audit = await listAuditEntries(world.ctx, owner, organization);
  expect(view.headerNames).toEqual(['Authorization', 'X-Tenant']);
  expect(delivery.attempts[0].response).toBe('Refused: [hidden], or [hidden].');
  expect(tested.response).toBe('Refused: [hidden], or [hidden].');
  expect(JSON.stringify([view, delivery, tested, audit, world.logLines])).not.toContain(token);

  const rows = await allRows();
  expect(rows).toContain('X-Tenant');
  expect(rows).not.toContain(token);
});

test('none can replace a header that a delivery has by itself, other than Accept', async () => {
  const { update, nextHeaders } = await endpointWithHeaders();
  const ours = Object.keys(await nextHeaders()).filter(
    (name) => !(name in received) && name !== 'accept',
  );
  expect(ours).toContain('kennmarq-signature');

  for (const name of [...ours, 'kennmarq-test']) {
    await expect(update({ headers: { [name.toUpperCase()]: 'mine' } }), name).rejects.toThrow(
      /cannot be replaced/,
    );
  }
  expect(await nextHeaders()).toMatchObject(received);
});

test('a value cannot start another header', async () => {
  const { update } = await endpointWithHeaders();
  await expect(update({ headers: { 'X-Note': 'a\r\nHost: b' } })).rejects.toThrow(/one line/);
});
