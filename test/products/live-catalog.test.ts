import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { loadProducts } from '@/lib/catalog/load-products';
import { followCatalog } from '@/lib/catalog/stored-catalog';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { applyProducts, applyProductsAtStart } from '@/lib/installation/apply-products';
import { putOrganization } from '@/lib/organizations/put-organization';
import { closeContext } from '@/lib/runtime';
import { startWorker } from '@/worker/main';
import { serveApi, type ApiClient, type ApiServer } from '../support/api';
import { temporaryFolder } from '../support/temporary-folder';
import { sharedWorld } from '../support/world';

const world = sharedWorld();
const shipped = loadProducts('products');
const kennmarqFile = JSON.parse(readFileSync('products/kennmarq.json', 'utf8'));
const standard = kennmarqFile.plans;

let server: ApiServer;
let api: ApiClient;
beforeAll(async () => {
  await applyProductsAtStart(world.ctx, shipped);
  server = await serveApi(world.ctx);
  api = await server.client('kennmarq');
});
afterAll(() => server.stop());

/** The shipped folder with a changed Kennmarq, or with a product like it if the id is changed. */
async function filesWith(changes: object) {
  const folder = await temporaryFolder();
  writeFileSync(join(folder, 'product.json'), JSON.stringify({ ...kennmarqFile, ...changes }));
  return new Map([...shipped, ...loadProducts(folder)]);
}

async function otherProcess(role: 'web' | 'worker' = 'web') {
  const ctx = await world.startContext(role);
  onTestFinished(() => closeContext(ctx));
  return ctx;
}

async function apply(changes: object) {
  const files = await filesWith(changes);
  onTestFinished(async () => {
    await world.ctx.db.organization.deleteMany();
    await applyProducts(world.ctx, shipped);
  });
  return applyProducts(world.ctx, files);
}

async function outcomeOf(eventId: string) {
  return (await api.get(`/events/${eventId}`)).json.outcomes[0].outcome;
}

describe('a changed product file', () => {
  test('reaches an endpoint that a running worker has open', async () => {
    const ctx = await otherProcess('worker');
    const stop = new AbortController();
    const following = followCatalog(ctx, stop.signal);
    const worker = await startWorker(ctx);
    onTestFinished(async () => {
      stop.abort();
      await Promise.all([following, worker.stop()]);
    });
    const organization = await world.addOrganization('kennmarq');
    const { receiver } = await world.addEndpoint(organization);
    const agents = () => receiver.requests.map(({ headers }) => headers['user-agent']);
    await world.publish(organization);
    await expect.poll(agents, { timeout: 20_000 }).toHaveLength(1);

    await apply({ headerPrefix: 'Renamed' });
    await expect.poll(() => ctx.products.get('kennmarq')!.headerPrefix).toBe('Renamed');
    await world.publish(organization);
    await expect
      .poll(agents, { timeout: 20_000 })
      .toEqual(['Kennmarq-Webhooks/1', 'Renamed-Webhooks/1']);
  });

  test('is applied by a start, which never brings back a replaced one', async () => {
    const [first, second] = [await otherProcess(), await otherProcess()];
    await applyProductsAtStart(first, await filesWith({ timeoutSeconds: 11 }));
    expect(first.products.get('kennmarq')!.timeoutSeconds).toBe(11);

    await applyProductsAtStart(second, shipped);
    expect(second.products.get('kennmarq')!.timeoutSeconds).toBe(11);
    expect(world.logLines.join()).toContain('has since been replaced');

    await applyProducts(second, shipped);
    expect(second.products.get('kennmarq')!.timeoutSeconds).toBe(10);
    const entries = await second.db.auditEntry.findMany({ where: { action: 'product_applied' } });
    expect(entries.at(-1)!.details).toEqual({ product: 'kennmarq' });
  });

  test('of a new product stays when a process restarts with the folder from before', async () => {
    await apply({ id: 'newer' });
    await world.addOrganization('newer');
    const restarted = await otherProcess();
    await applyProductsAtStart(restarted, shipped);
    expect([...restarted.products.keys()]).toEqual(['kennmarq', 'korzen', 'newer']);
    await expect(applyProducts(restarted, shipped)).rejects.toThrow('"newer" has no file');
  });

  test('cannot take away a plan in use, and a plan that it took away cannot be given', async () => {
    await apply({ plans: { ...standard, used: 5, unused: 5 } });
    const organization = await world.addOrganization('kennmarq', { plan: 'used' });
    const other = await otherProcess();
    await expect(applyProducts(other, shipped)).rejects.toThrow(organization.externalId);

    await applyProducts(other, await filesWith({ plans: { ...standard, used: 5 } }));
    expect(world.ctx.products.get('kennmarq')!.plans.has('unused')).toBe(true);
    const moving = putOrganization(world.ctx, systemActor, organization, {
      name: 'A',
      plan: 'unused',
    });
    await expect(moving).rejects.toMatchObject({ code: 'unknown_plan' });
  });

  test('cannot take away a port in use, unless the operator allows that origin', async () => {
    await apply({ ports: 'any' });
    const organization = await world.addOrganization('kennmarq');
    await world.addEndpoint(organization);
    const url = 'https://hooks.receiver.test:8443/';
    const { id } = await world.addEndpoint(organization, { url });

    await expect(applyProducts(world.ctx, shipped)).rejects.toThrow(
      new RegExp(`^The port 8443 .* in use by endpoint ${id} of [^\\n]+$`),
    );
    await applyProducts(world.ctx, await filesWith({ ports: [8443] }));
    expect(world.ctx.products.get('kennmarq')!.ports).toEqual([8443]);
  });
});

describe('a plan', () => {
  test('has its limit on a process that has not heard of it yet', async () => {
    await apply({ plans: { ...standard, closed: 0 } });
    const organization = await world.addOrganization('kennmarq', { plan: 'standard' });
    await world.addEndpoint(organization);
    const other = await otherProcess();
    await applyProducts(other, await filesWith({ plans: { ...standard, closed: 0, single: 1 } }));
    await putOrganization(other, systemActor, organization, { name: 'Acme', plan: 'single' });

    const ids = await world.publishMany(organization, 2);
    expect(await Promise.all(ids.map(outcomeOf))).toEqual(['pending', 'over_quota']);
  });

  test('that no file has is not without a limit', async () => {
    const organization = await world.addOrganization('kennmarq');
    await world.addEndpoint(organization);
    await world.ctx.db.organization.update({ where: { id: organization.id }, data: { plan: 'x' } });
    onTestFinished(async () => void (await world.ctx.db.organization.deleteMany()));
    expect(await outcomeOf(await world.publish(organization))).toBe('over_quota');
  });
});

describe('a type that is added through the API', () => {
  const names = async (query = '') =>
    (await api.get(`/event-types${query}`)).json.data.map(({ name }) => name);

  test('is published, matched by a pattern, archived and brought back', async () => {
    const organization = await world.addOrganization('kennmarq');
    const publish = (type: string, data: object) =>
      api.post('/events', { organization: organization.externalId, type, data });
    const text = `{"description":"Paid.","group":null,"deprecated":true,"fields":["total"],
      "schema":{"required":["total"]},"example":{"total":1.10}}`;
    const added = await api.put('/event-types/invoice.paid', text);
    expect(added).toMatchObject({ status: 201, json: { source: 'api', deprecated: true } });
    expect(added.text).toContain('"example":{"total":1.10}');

    const byPattern = await world.addEndpoint(organization, { event_types: ['invoice.*'] });
    const byName = await world.addEndpoint(organization, { event_types: ['invoice.paid'] });
    await api.put('/event-types/invoice.line.added', { description: 'A line was added.' });
    await api.put('/event-types/invoices', { description: 'No invoice.' });
    expect((await publish('invoice.paid', {})).json.code).toBe('invalid_data');
    await publish('invoice.paid', { total: 2, card: 'private' });
    await publish('invoice.line.added', {});
    await publish('invoices', {});

    expect((await api.delete('/event-types/invoice.paid')).status).toBe(204);
    expect((await api.delete('/event-types/invoice.paid')).status).toBe(204);
    expect((await publish('invoice.paid', { total: 2 })).json.detail).toContain('is archived');
    expect(await names()).not.toContain('invoice.paid');
    expect(await names('?include_archived=true')).toContain('invoice.paid');
    const kept = { event_types: ['invoice.paid', 'mark.*'] };
    await updateEndpoint(world.ctx, systemActor, byName.id, kept);

    await world.work();
    const types = byPattern.bodies().map(({ type }) => type);
    expect(types.sort()).toEqual(['invoice.line.added', 'invoice.paid']);
    expect(byName.bodies().map(({ data }) => data)).toEqual([{ total: 2 }]);

    expect((await api.put('/event-types/invoice.paid', text)).status).toBe(200);
    expect((await publish('invoice.paid', { total: 2 })).status).toBe(202);
    const entries = await world.ctx.db.auditEntry.findMany({
      where: { details: { path: ['type'], equals: 'invoice.paid' } },
      orderBy: { id: 'asc' },
    });
    expect(entries.map(({ action }) => action)).toEqual(
      ['added', 'archived', 'added'].map((what) => `event_type_${what}`),
    );
  });

  test("follows the file's $defs, which must go on fitting it, until the file takes it over", async () => {
    await apply({ $defs: { id: { type: 'string' } } });
    const schema = { properties: { id: { $ref: '#/$defs/id' } } };
    await api.put('/event-types/a%2Fb', { description: 'Added.', schema });
    expect((await api.get('/event-types/a%2Fb')).json.schema.$defs).toEqual({
      id: { type: 'string' },
    });
    await expect(applyProducts(world.ctx, shipped)).rejects.toThrow(/"a\/b".*leads nowhere/);

    await apply({ $defs: { id: { type: 'number' } } });
    const restarted = await otherProcess();
    await applyProductsAtStart(restarted, shipped);
    for (const { products } of [world.ctx, restarted]) {
      const { findFault } = products.get('kennmarq')!.eventTypes.get('a/b')!;
      expect(findFault({ id: 'a' })).toBe('data.id must be number');
    }

    await apply({ eventTypes: { ...kennmarqFile.eventTypes, 'a/b': { description: 'Own.' } } });
    expect((await api.get('/event-types/a%2Fb')).json).toMatchObject({ source: 'file' });
  });

  test('is listed by pages, and only to its own product', async () => {
    await api.put('/event-types/zone.left', { description: 'Left.' });
    const first = (await api.get('/event-types?limit=2')).json;
    const rest = await names(`?cursor=${first.next_cursor}`);
    expect([...first.data.map(({ name }) => name), ...rest]).toEqual(await names());
    expect((await (await server.client('korzen')).get('/event-types/zone.left')).status).toBe(404);
  });

  test.each([
    ['mark.failed', { description: 'Mine.' }, 409, 'is in the product file'],
    ['ping', { description: 'A.' }, 422, 'name: collides'],
    ['a%20b', { description: 'A.' }, 422, 'name: must be'],
    ['a', [], 422, 'A JSON object is needed'],
    ['a', { descripton: 'A.' }, 422, 'description: is missing'],
    ['a', { description: 'A.', schema: { type: 'text' } }, 422, 'schema.type: must be'],
    ['a', { description: 'A.', fields: [], example: { b: 1 } }, 422, 'example: "b" is not in'],
  ])('is refused as %s with %j', async (name, body, status, detail) => {
    const answer = await api.put(`/event-types/${name}`, body);
    expect(answer).toMatchObject({ status, json: { detail: expect.stringContaining(detail) } });
  });

  test('has a limit to its size', async () => {
    const answer = await api.put('/event-types/a', { description: 'a'.repeat(1024 * 1024) });
    expect(answer.status).toBe(413);
  });

  test('is all that can be deleted, and a pattern must match something', async () => {
    expect((await api.delete('/event-types/mark.failed')).status).toBe(409);
    expect((await api.delete('/event-types/never.there')).status).toBe(404);
    const organization = await world.addOrganization('kennmarq');
    await expect(world.addEndpoint(organization, { event_types: ['mrak.*'] })).rejects.toThrow(
      'event_types: "mrak.*" matches no type',
    );
  });
});
