import { X509Certificate } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { listEndpoints } from '@/lib/endpoints/read-endpoints';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { search } from '@/lib/history/search/search';
import { removeMember } from '@/lib/identity/people/members';
import { ROWS_PER_STEP } from '@/lib/import/import-endpoints';
import { archiveEventType, putEventType } from '@/lib/installation';
import { putOrganization } from '@/lib/organizations/put-organization';
import { toEndpointWithSecret } from '@/server/api/resources/endpoint';
import { dumpDatabase } from '../pipeline/fixture';
import { clientCertificate } from '../support/certificates';
import { sharedWorld } from '../support/world';
import { endpointsOf, importText, jsonLines, refOf } from './support';

const world = sharedWorld();
beforeEach(() => world.reset());

// Only the endpoints that have a receiver of this test's own are ever sent anything.
const url = 'https://hooks.acme.example/private-path';
const acme = { organization: 'acme', name: 'Acme', plan: 'standard', url, secret: 'old-secret-1' };
const run = (...rows: object[]) => importText(world, jsonLines(...rows));
const dump = async () =>
  (await dumpDatabase(world.ctx.db)).filter((line) => !line.startsWith('pgboss.'));

it('lets an endpoint keep a type that was archived since, and gives it to no other', async () => {
  await putEventType(world.ctx, systemActor, 'kennmarq', 'mark.queued', '{"description":"Waits."}');
  onTestFinished(() =>
    archiveEventType(world.ctx, systemActor, 'kennmarq', 'mark.queued', { forget: true }),
  );
  const row = { ...acme, event_types: ['mark.queued', 'mark.failed'] };
  await run(row);
  await archiveEventType(world.ctx, systemActor, 'kennmarq', 'mark.queued');

  expect(await run(row)).toMatchObject({ said: [], endpoints: { unchanged: 1 } });
  const { said, endpoints } = await run(
    { ...row, description: 'Shop' },
    { ...row, url: `${url}2` },
  );
  expect(endpoints).toMatchObject({ changed: 1, refused: 1 });
  expect(said).toEqual([expect.stringContaining('2: event_types: "mark.queued" matches no type')]);
});

it('does the same with a client certificate that has expired since', async () => {
  const { cert, key } = clientCertificate('alice');
  const row = { ...acme, client_certificate: { cert, key } };
  await run(row);
  const before = world.clock.now();
  onTestFinished(() => world.clock.set(before));
  world.clock.set(new Date(Date.parse(new X509Certificate(cert).validTo) + 1000));

  const { said, endpoints } = await run(row, { ...row, url: `${url}2` });
  expect(endpoints).toMatchObject({ unchanged: 1, refused: 1 });
  expect(said).toEqual([expect.stringContaining('2: client_certificate: ')]);
});

it('keeps the digits of a filter, and adds one to what was imported before there were any', async () => {
  await run(acme);
  const { db, cipher } = world.ctx;
  const { id, digestsEncrypted } = await db.importedEndpoint.findFirstOrThrow();
  const older = { ...JSON.parse(cipher.decrypt(digestsEncrypted)), filter: undefined };
  const data = { digestsEncrypted: cipher.encrypt(JSON.stringify(older)) };
  await db.importedEndpoint.update({ where: { id }, data });

  const filter = '{"bytes":{"$gt":9007199254740993}}';
  const csv = `organization;url;filter;channels\nacme;${url};${filter};us, eu`;
  expect(await importText(world, csv)).toMatchObject({ said: [], endpoints: { changed: 1 } });
  expect(await endpointsOf(world, 'acme')).toMatchObject([{ filter, channels: ['eu', 'us'] }]);

  const line = `{"organization": "acme", "url": "${url}", "Filter": ${filter}}`;
  expect(await importText(world, line)).toMatchObject({ said: [], endpoints: { unchanged: 1 } });
});

describe('a first import', () => {
  it('reads `ordered` as spreadsheets and databases write it', async () => {
    const spellings = [' TRUE', 't', 1, 'no', ''];
    await run(...spellings.map((ordered, index) => ({ ...acme, url: `${url}/${index}`, ordered })));
    const endpoints = await world.ctx.db.endpoint.findMany({ orderBy: { id: 'asc' } });
    expect(endpoints.map(({ ordered }) => ordered)).toEqual([true, true, true, false, false]);
  });

  it('delivers with the secret and the password that the receiver has, and mails nobody', async () => {
    // The verifier refuses a time that is far from its own.
    world.clock.set(new Date());
    const receiver = await world.addReceiver();
    const secret = `whsec_${Buffer.from('twenty-four bytes of key').toString('base64')}`;
    const result = await run({
      ...acme,
      url: `${receiver.origin.replace('//', '//b%C3%B8t:p@ss%3A100%@')}/in`,
      secret,
      mode: 'event',
      owners: ['Ann@Acme.example'],
    });
    await world.publish(refOf('acme'));
    await world.work();

    const [{ headers, body }] = receiver.requests;
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'mark.completed' });
    expect(headers.authorization).toBe(`Basic ${Buffer.from('bøt:p@ss:100%').toString('base64')}`);
    expect(result).toMatchObject({ said: [], absent: [], organizations: { added: 1, changed: 0 } });
    expect(await endpointsOf(world, 'acme')).toMatchObject([{ url: `${receiver.origin}/in` }]);
    expect((await world.person('ann@acme.example')).memberships.size).toBe(1);
    expect(await world.ctx.db.mail.count()).toBe(0);
    const entries = await world.ctx.db.auditEntry.findMany({ orderBy: { id: 'asc' } });
    expect(entries.map(({ action }) => action)).toEqual([
      'organization_created',
      'member_added',
      'endpoint_created',
    ]);
    expect((await dump()).join()).not.toContain(secret);
  });

  it('shows neither the secret nor the password if the receiver echoes them', async () => {
    const secret = 'their old sécret';
    const receiver = await world.addReceiver(
      (_, response) => void response.writeHead(401).end(`Wrong: s3cret-word, or ${secret}.`),
    );
    await run({ ...acme, url: receiver.origin.replace('//', '//bot:s3cret-word@'), secret });

    const [{ id }] = await endpointsOf(world, 'acme');
    const { response } = await sendTest(world.ctx, systemActor, id);
    expect(response).toBe('Wrong: [hidden], or [hidden].');
  });

  it('keeps JSON for a flow whose URL looks like that of a chat service', async () => {
    await run({ ...acme, url: 'https://acme.api.powerplatform.com/flows/1/triggers/manual/run' });
    expect(await endpointsOf(world, 'acme')).toMatchObject([{ format: 'json' }]);
  });

  it('takes patterns of types, and a lone star for all of them', async () => {
    const rows = [
      { ...acme, external_id: 'some', event_types: 'mark.*' },
      { ...acme, organization: 'all', event_types: ['*'] },
    ];
    expect(await run(...rows)).toMatchObject({ said: [], endpoints: { added: 2 } });
    expect(await endpointsOf(world, 'acme')).toMatchObject([{ eventTypes: ['mark.*'] }]);
    expect(await endpointsOf(world, 'all')).toMatchObject([{ eventTypes: null }]);
    expect(await run(...rows)).toMatchObject({ said: [], endpoints: { unchanged: 2 } });
  });

  it('names each bad row, of which nothing stays, and quotes no secret or path', async () => {
    const text = jsonLines(
      acme,
      { ...acme, secret: 'old-secret-2' },
      { ...acme, external_id: 'b', name: 'Other' },
      { ...acme, organization: 'b', secret: 'old-sec' },
      { ...acme, organization: 'c', url: 'http://acme.example/private-path' },
      { ...acme, organization: 'd', plan: 'gold' },
      {
        ...acme,
        organization: 'e',
        url: 'https://a:old-sec@acme.example',
        headers: { authorization: 'old-sec' },
      },
      { ...acme, organization: 'f', environment: 'test' },
      { organization: 'acme', url, external_id: 'second' },
    );
    const { said, endpoints, withoutSecret } = await importText(
      world,
      `${text}{"secret": old-secret-3}`,
    );

    expect(said.map((line) => line.slice(0, 34))).toEqual([
      '2: is the same endpoint as line 1.',
      '3: name: differs from line 1, of t',
      '4: secret: must be 8 to 256 printa',
      '5: url: The URL must start with ht',
      '6: plan: must be one of standard',
      '7: url: has a user name, and the r',
      '8: environment: must be one of: li',
      '10: is not one whole JSON object.',
    ]);
    expect(said.join()).not.toMatch(/old-sec|private-path/);
    expect({ ...endpoints, withoutSecret }).toMatchObject({
      added: 2,
      refused: 8,
      withoutSecret: 1,
    });
    expect(await world.ctx.db.organization.count()).toBe(1);
  });

  it('asks for a plan only where there is a choice', async () => {
    const text = jsonLines({ organization: 'acme', url });
    const { said } = await importText(world, text, { product: 'korzen' });
    expect(said).toEqual([expect.stringMatching(/^1: plan: a new organization needs one of/)]);
    expect((await importText(world, text)).said).toEqual([]);
  });

  it('is foretold by a dry run, also across steps, and changes nothing the second time', async () => {
    const rows = Array.from({ length: ROWS_PER_STEP + 23 }, (_, index) => ({
      ...acme,
      organization: `org-${index % 13}`,
      owners: [`owner${index % 3}@acme.example`],
      url: `${url}/${index}`,
      external_id: index % 2 ? index : undefined,
      secret: index % 5 ? acme.secret : undefined,
    }));
    const text = jsonLines(...rows, rows[0]);

    const empty = await dump();
    const foretold = await importText(world, text, { dryRun: true });
    expect(await dump()).toEqual(empty);
    expect(await importText(world, text)).toEqual(foretold);
    expect(foretold.endpoints).toMatchObject({ added: 260, refused: 14 });

    const imported = await dump();
    world.clock.advance(60);
    expect(await importText(world, text)).toMatchObject({
      said: foretold.said,
      organizations: { added: 0, changed: 0 },
      endpoints: { added: 0, changed: 0, unchanged: 260 },
    });
    expect(await dump()).toEqual(imported);
  });

  it('adds each endpoint once when it runs twice at the same time', async () => {
    const results = await Promise.all([run(acme), run(acme)]);
    expect(results.map(({ endpoints }) => endpoints.added).sort()).toEqual([0, 1]);
  });
});

describe('a later import', () => {
  it.each([{ external_id: 'a' }, {}])('undoes nothing that was changed here: %j', async (id) => {
    const owners = ['ann@acme.example', 'bob@acme.example'];
    const rows = [
      { ...acme, ...id, owners },
      { ...acme, url: `${url}/2`, ...(id.external_id && { external_id: 'b' }) },
    ];
    await run(...rows);
    const [first, second] = await endpointsOf(world, 'acme');
    const { ctx } = world;
    await rotateSecret(ctx, systemActor, first.id);
    await updateEndpoint(ctx, systemActor, first.id, { url: `${url}/new`, external_id: 'mine' });
    await deleteEndpoint(ctx, systemActor, second.id);
    await removeMember(ctx, systemActor, refOf('acme'), owners[1]);
    await putOrganization(ctx, systemActor, refOf('acme'), { name: 'Acme BV', plan: 'standard' });

    const before = await dump();
    expect((await run(...rows)).said).toEqual([expect.stringMatching(/^2: .*stays deleted/)]);
    expect(await dump()).toEqual(before);
  });

  it('takes what changed in the file, unless that changed here too', async () => {
    const headers = { 'X-Key': 'k1' };
    const rows = ['a', 'b', 'c'].map((id) => ({
      ...acme,
      external_id: id,
      headers,
      description: 'Old',
    }));
    await run(...rows);
    const [, b, c] = await endpointsOf(world, 'acme');
    const { secret } = await rotateSecret(world.ctx, systemActor, b.id, { end_overlap: true });
    await updateEndpoint(world.ctx, systemActor, b.id, {
      url: 'https://theirs.example/',
      headers: null,
    });

    const changes = { name: 'Acme BV', secret: 'new-secret-2', description: null };
    const later = [
      { ...rows[0], ...changes, url: 'https://new.example/' },
      { ...rows[1], ...changes, headers: { 'X-Key': 'k2' } },
    ];
    expect(await run(...later)).toMatchObject({
      said: [expect.stringMatching(/^2: secret, headers: set otherwise/)],
      organizations: { changed: 1 },
      endpoints: { changed: 2 },
      absent: [{ id: c.id }],
    });
    expect(await endpointsOf(world, 'acme')).toMatchObject([
      { url: 'https://new.example/', headers, secrets: ['new-secret-2'], description: null },
      { url: 'https://theirs.example/', headers: null, secrets: [secret], description: null },
      { url, headers, secrets: [acme.secret], description: 'Old' },
    ]);

    const before = await dump();
    expect((await run(...later)).endpoints).toMatchObject({ unchanged: 2 });
    expect(await dump()).toEqual(before);
  });

  it('refuses only the row whose saved headers would go to another server', async () => {
    await run({ ...acme, external_id: 'a', headers: { 'X-Key': 'k1' } });
    const moved = { ...acme, external_id: 'a', url: 'https://new.example/' };
    expect(await run(moved, { ...acme, external_id: 'b' })).toMatchObject({
      said: [expect.stringMatching(/^1: headers: saved headers do not follow/)],
      endpoints: { added: 1, refused: 1 },
    });
  });

  it('knows a row that has gained an id, and an endpoint that was made through the API', async () => {
    await run(acme);
    const made = await createEndpoint(world.ctx, systemActor, refOf('acme'), { url: `${url}/2` });

    const { said } = await run({ ...acme, external_id: 'a' }, { ...acme, url: `${url}/2` });
    expect(said).toEqual([expect.stringMatching(/^2: secret: set otherwise/)]);
    expect(await endpointsOf(world, 'acme')).toMatchObject([
      { externalId: 'a' },
      { id: made.id, secrets: [made.secret] },
    ]);
  });
});

describe("an endpoint's own id, notes and secret", () => {
  const create = (organization, input: object) =>
    createEndpoint(world.ctx, systemActor, organization, { url, ...input });

  it('keeps an external id unique in its organization and environment, until deletion', async () => {
    const [ours, theirs] = [
      await world.addOrganization('kennmarq'),
      await world.addOrganization('kennmarq'),
    ];
    const first = await create(ours, { external_id: 'a' });
    const second = await create(ours, { external_id: ' ' });
    await create(ours, { external_id: 'a', environment: 'test' });
    await create(theirs, { external_id: 'a' });
    const take = () => updateEndpoint(world.ctx, systemActor, second.id, { external_id: 'a' });

    const taken = { code: 'conflict', details: { field: 'external_id' } };
    expect(second.externalId).toBeNull();
    await expect(create(ours, { external_id: ' a' })).rejects.toMatchObject(taken);
    await expect(take()).rejects.toMatchObject(taken);
    await deleteEndpoint(world.ctx, systemActor, first.id);
    await take();
    const { items } = await listEndpoints(world.ctx, world.key('kennmarq'), ours, {
      external_id: 'a',
    });
    expect(items).toMatchObject([{ id: second.id }]);
  });

  it('is found by each of them, and only by those who may see it', async () => {
    const [ours, theirs] = [
      await world.addOrganization('kennmarq'),
      await world.addOrganization('kennmarq'),
    ];
    const notes = { external_id: 'Hook-77', description: 'Café orders', metadata: { crm: 'ZX9' } };
    const { id } = await create(ours, notes);
    await create(ours, {});

    for (const q of ['hook-77', 'cafe ord', 'zx9', id]) {
      const found = await search(world.ctx, await world.person(ours.ownerEmail), { q });
      expect(found.hits.endpoints.items).toMatchObject([{ id }]);
      expect(
        (await search(world.ctx, await world.person(theirs.ownerEmail), { q })).hits,
      ).toBeNull();
    }
  });

  it('takes a secret on creating and rotating, and never answers with it', async () => {
    const organization = await world.addOrganization('kennmarq');
    const made = await create(organization, { secret: ' given one ' });
    const rotate = (secret: string) => rotateSecret(world.ctx, systemActor, made.id, { secret });
    const answers = [made, await rotate('given-two'), await rotate('given-two')];

    expect(answers.map((answer) => toEndpointWithSecret(answer).secret)).toEqual([
      null,
      null,
      null,
    ]);
    expect(await endpointsOf(world, organization.externalId)).toMatchObject([
      { secrets: [' given one ', 'given-two'] },
    ]);
    expect((await dump()).join()).not.toMatch(/given.(one|two)/);
    for (const secret of ['7 chars', 'x'.repeat(257), 'two\nlines!']) {
      await expect(rotate(secret)).rejects.toThrow('secret: must be 8 to 256 printable characters');
    }
  });
});
