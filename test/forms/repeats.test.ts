import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { listEndpoints } from '@/lib/endpoints/read-endpoints';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { cancelKeyRequest, createOrganizationKey } from '@/lib/identity/keys/create-key';
import { listKeys } from '@/lib/identity/keys/manage-keys';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { addStaff } from '@/lib/identity/people/staff';
import { createOrganization } from '@/lib/organizations/put-organization';
import { pruneRecords } from '@/lib/retention/prune-records';
import { sharedWorld } from '../support/world';

const world = sharedWorld();
const url = 'https://hooks.example.com/in';

/** An owner with an open form. Each `press` sends it again. */
async function openForm() {
  const organization = await world.addOrganization('kennmarq');
  const owner = await world.person(organization.ownerEmail);
  const form = { requestId: randomUUID() };
  const call = (service, ...input) => service(world.ctx, owner, ...input);
  return { organization, form, call, press: (service, ...input) => call(service, ...input, form) };
}

describe('adding an endpoint again', () => {
  it('makes one, with one secret, also while the first press is under way', async () => {
    const { organization, call, press } = await openForm();
    const add = () => press(createEndpoint, organization, { url });

    const [first, second] = await Promise.all([add(), add()]);
    expect(first.secret).toMatch(/^whsec_/);
    expect([second, await add()]).toEqual([first, first]);
    expect((await call(listEndpoints, organization, {})).items).toHaveLength(1);
  });

  it("takes a correction, and leaves someone else's change alone", async () => {
    const { organization, call, press } = await openForm();
    const first = await press(createEndpoint, organization, { url, headers: { 'X-Kye': 'a' } });
    await call(updateEndpoint, first.id, { rate_limit_per_minute: 10 });

    expect(await press(createEndpoint, organization, { url: `${url}/2` })).toMatchObject({
      id: first.id,
      secret: first.secret,
      url: `${url}/2`,
      headerNames: [],
      rateLimitPerMinute: 10,
    });
  });

  it('shows the secret to nobody else, and none that has been replaced', async () => {
    const { organization, form, call, press } = await openForm();
    const first = await press(createEndpoint, organization, { url });

    const others = await createEndpoint(world.ctx, systemActor, organization, { url }, form);
    expect(others.secret).not.toBe(first.secret);
    await call(rotateSecret, first.id);
    await expect(press(createEndpoint, organization, { url })).rejects.toMatchObject({
      details: { reason: 'secret_replaced' },
    });
  });
});

it('rotates once, and ends the overlap if the repeat asks for that', async () => {
  const { organization, form, call } = await openForm();
  const { id, secretVersion } = await call(createEndpoint, organization, { url });
  const rotate = (input) =>
    call(rotateSecret, id, input, { ...form, seen: { secret: secretVersion } });

  const first = await rotate({});
  expect(first.oldSecretsExpireAt).toHaveLength(1);
  expect(await rotate({})).toEqual(first);
  expect(await rotate({ end_overlap: true })).toEqual({ ...first, oldSecretsExpireAt: [] });
});

describe('creating a key again', () => {
  it('gives the same key, which the database does not give away or keep', async () => {
    const { organization, form, call, press } = await openForm();
    const first = await press(createOrganizationKey, organization, {});

    expect(await press(createOrganizationKey, organization, {})).toEqual(first);
    expect(await call(listKeys, organization)).toHaveLength(1);
    const rows = await world.ctx.db.formRequest.findMany();
    expect(JSON.stringify(rows)).not.toMatch(new RegExp(`${first.token}|${form.requestId}`));
    expect(() => world.ctx.cipher.decrypt(rows.at(-1).madeEncrypted)).toThrow();

    world.clock.advance(25 * 3600);
    await pruneRecords(world.ctx);
    expect(await world.ctx.db.formRequest.count()).toBe(0);
  });

  it('replaces the unseen key if the form was corrected', async () => {
    const { organization, call, press } = await openForm();
    await press(createOrganizationKey, organization, { environment: 'live' });
    const { id, token } = await press(createOrganizationKey, organization, { environment: 'test' });

    expect(await call(listKeys, organization)).toMatchObject([{ id }]);
    expect(await authenticateKey(world.ctx, token)).toMatchObject({ environment: 'test' });
  });

  it('leaves no key after Cancel, whichever arrives first', async () => {
    const early = await openForm();
    await early.press(createOrganizationKey, early.organization, {});
    await early.press(cancelKeyRequest);
    expect(await early.call(listKeys, early.organization)).toEqual([]);

    const late = await openForm();
    await late.press(cancelKeyRequest);
    await expect(late.press(createOrganizationKey, late.organization, {})).rejects.toThrow(
      'cancelled',
    );
    expect(await late.call(listKeys, late.organization)).toEqual([]);
  });
});

it('takes a repeated organization, invitation or staff member as done, but not from another form', async () => {
  const organization = { productId: 'korzen', externalId: 'repeated' };
  const creates = [
    [createOrganization, organization, { name: 'Acme', plan: 'trial' }],
    [inviteMember, organization, { email: 'invited@acme.example', role: 'member' }],
    [addStaff, { email: 'new@vendor.example', role: 'support' }],
  ];

  for (const [service, ...input] of creates) {
    const press = (requestId) => service(world.ctx, systemActor, ...input, { requestId });
    const requestId = randomUUID();
    const entriesBefore = await world.ctx.db.auditEntry.count();
    await press(requestId);
    await press(requestId);
    await expect(press(randomUUID())).rejects.toMatchObject({ code: 'conflict' });
    expect(await world.ctx.db.auditEntry.count()).toBe(entriesBefore + 1);
  }
  expect(await world.ctx.db.mail.count({ where: { recipient: 'invited@acme.example' } })).toBe(1);
});
