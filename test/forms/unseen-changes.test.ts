import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { listAuditEntries } from '@/lib/audit/list-audit-entries';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { editableSettings } from '@/lib/endpoints/editable-settings';
import { endOverlap, rotateSecret } from '@/lib/endpoints/secrets';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { changeMemberRole, listMembers, removeMember } from '@/lib/identity/people/members';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { addStaff, changeStaffRole, listStaff, removeStaff } from '@/lib/identity/people/staff';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { getOrganization } from '@/lib/organizations/read-organizations';
import { putOrganization, updateOrganization } from '@/lib/organizations/put-organization';
import { seenAfter } from '@/lib/values/edit';
import { sharedWorld } from '../support/world';

const world = sharedWorld();
const call = (service, ...input) => service(world.ctx, systemActor, ...input);
const gone = { code: 'not_found' };
const conflictOn = (field: string) => ({ code: 'conflict', details: { field } });

/** An endpoint whose Edit form is open, and someone else who changes it meanwhile. */
async function openEdit(product = 'kennmarq', settings = {}) {
  const organization = await world.addOrganization(product);
  const endpoint = await world.addEndpoint(organization, settings);
  const opened = editableSettings(endpoint);
  return {
    organization,
    endpoint,
    meanwhile: (changes) => call(updateEndpoint, endpoint.id, changes),
    save: (changes, seen = opened) => call(updateEndpoint, endpoint.id, changes, { seen }),
  };
}

describe('editing an endpoint', () => {
  it('keeps the URL and the header that someone else saved', async () => {
    const { organization, endpoint, meanwhile, save } = await openEdit();
    const moved = await world.addReceiver();
    await meanwhile({ url: `${moved.origin}/new`, headers: { 'X-Key': 'theirs' } });

    expect(await save({ rate_limit_per_minute: 600 })).toMatchObject({ rateLimitPerMinute: 600 });
    await world.publish(organization);
    await world.work();
    expect(moved.requests).toMatchObject([{ path: '/new', headers: { 'x-key': 'theirs' } }]);
    expect(endpoint.bodies()).toEqual([]);
  });

  it.each([
    ['format', 'slack', 'discord'],
    ['event_types', ['bot'], ['bot_high']],
    ['summary_minutes', 5, 60],
    ['rate_limit_per_minute', 10, 20],
    ['headers', { 'X-Key': 'theirs' }, { 'X-Key': 'mine' }],
    ['headers', { 'X-Key': 'theirs' }, {}],
  ])('refuses %s once someone else made it %j', async (field, theirs, mine) => {
    const settings = { mode: 'summary', headers: { 'X-Key': 'first' } };
    const { endpoint, meanwhile, save } = await openEdit('korzen', settings);
    const afterTheirs = await meanwhile({ [field]: theirs });

    const refusal = await save({ [field]: mine }).catch((error) => error);
    expect(refusal).toMatchObject(conflictOn(field));
    expect(JSON.stringify(refusal)).not.toContain('theirs');
    expect(await call(getEndpoint, endpoint.id)).toEqual(afterTheirs);

    const afterMine = await save({ [field]: mine }, seenAfter(refusal));
    expect(editableSettings(afterMine)[field]).not.toEqual(editableSettings(afterTheirs)[field]);
  });

  it('tells of each conflict in turn before anything is replaced', async () => {
    const { endpoint, meanwhile, save } = await openEdit();
    await meanwhile({ url: `${endpoint.url}/theirs`, rate_limit_per_minute: 10 });
    const mine = { url: `${endpoint.url}/mine`, rate_limit_per_minute: 20 };

    const first = await save(mine).catch((error) => error);
    const second = await save(mine, seenAfter(first)).catch((error) => error);
    expect([first, second]).toMatchObject([conflictOn('url'), conflictOn('rate_limit_per_minute')]);
    expect(editableSettings(await save(mine, seenAfter(second)))).toMatchObject(mine);
  });

  it('lets one of two saves at the same moment through, and takes its repeat', async () => {
    const { save } = await openEdit();
    const saves = [10, 20].map((rate) => save({ rate_limit_per_minute: rate }));
    const results = await Promise.allSettled(saves);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);

    const saved = await Promise.any(saves);
    expect(await save({ rate_limit_per_minute: saved.rateLimitPerMinute })).toEqual(saved);
  });

  it('gives no header to a server that its author did not see', async () => {
    const { meanwhile, save } = await openEdit();
    await meanwhile({ url: (await world.addReceiver()).origin });
    await expect(save({ headers: { 'X-Key': 'mine' } })).rejects.toMatchObject(conflictOn('url'));
  });

  it('refuses an interval for what no longer gets summaries', async () => {
    const { meanwhile, save } = await openEdit('korzen', { mode: 'summary' });
    await meanwhile({ mode: 'batch' });
    await expect(save({ summary_minutes: 5 })).rejects.toMatchObject(conflictOn('mode'));
  });

  it('sends the queue at once when a rate limit is removed', async () => {
    const { organization, endpoint, save } = await openEdit('kennmarq', {
      rate_limit_per_minute: 1,
    });
    await world.publishMany(organization, 5);
    await world.work();
    expect(endpoint.bodies()).toHaveLength(1);

    await save({ rate_limit_per_minute: null });
    await world.work();
    expect(endpoint.bodies()).toHaveLength(5);
  });

  it('refuses a deleted endpoint', async () => {
    const { endpoint, save } = await openEdit();
    await call(deleteEndpoint, endpoint.id);
    await expect(save({ rate_limit_per_minute: 5 })).rejects.toMatchObject(gone);
  });

  it('neither replaces a secret nor ends an overlap that the form did not show', async () => {
    const { endpoint } = await openEdit();
    const form = { seen: { secret: endpoint.secretVersion } };
    await call(rotateSecret, endpoint.id);

    const replaced = { details: { reason: 'secret_replaced' } };
    const rotating = call(rotateSecret, endpoint.id, { end_overlap: true }, form);
    await expect(rotating).rejects.toMatchObject(replaced);
    await expect(call(endOverlap, endpoint.id, form)).rejects.toMatchObject(replaced);
    expect((await call(getEndpoint, endpoint.id)).oldSecretsExpireAt).toHaveLength(1);
  });
});

describe('editing an organization', () => {
  const seen = { name: 'Acme', plan: 'trial' };

  it('keeps a plan that the API has changed, and refuses another', async () => {
    const organization = await world.addOrganization('korzen', seen);
    await call(putOrganization, organization, { name: 'Acme', plan: 'pro' });

    await call(updateOrganization, organization, { name: 'Acme Ltd' }, { seen });
    const replanning = call(updateOrganization, organization, { plan: 'starter' }, { seen });
    await expect(replanning).rejects.toMatchObject(conflictOn('plan'));
    expect(await call(getOrganization, organization)).toMatchObject({
      name: 'Acme Ltd',
      plan: 'pro',
    });
  });

  it('does not bring back one that was deleted', async () => {
    const organization = await world.addOrganization('korzen', seen);
    await call(deleteOrganization, organization);

    const renaming = call(updateOrganization, organization, { name: 'Back' }, { seen });
    await expect(renaming).rejects.toMatchObject(gone);
    await expect(call(getOrganization, organization)).rejects.toMatchObject(gone);
  });

  it("leaves its life in the installation's log, with old and new values", async () => {
    const organization = await world.addOrganization('korzen', seen);
    await call(updateOrganization, organization, { name: 'Acme Ltd' });
    await call(putOrganization, organization, { name: 'Acme Ltd', plan: 'pro' });
    await call(deleteOrganization, organization);

    const { items } = await call(listAuditEntries, null);
    const identity = { product: 'korzen', organization: organization.externalId };
    expect(items.slice(0, 4).map(({ action, details }) => [action, details])).toEqual([
      ['organization_deleted', { ...identity, name: 'Acme Ltd', plan: 'pro' }],
      ['organization_updated', { ...identity, oldPlan: 'trial', plan: 'pro' }],
      ['organization_updated', { ...identity, oldName: 'Acme', name: 'Acme Ltd' }],
      ['organization_created', { ...identity, ...seen }],
    ]);
    expect(JSON.stringify(items)).not.toContain(organization.ownerEmail);
  });
});

describe('roles', () => {
  it('does not demote an operator who is added again, or bring back removed staff', async () => {
    const stays = { email: 'stays@vendor.example', role: 'operator' };
    const email = 'second@vendor.example';
    await call(addStaff, stays);
    await call(addStaff, { email, role: 'operator' });

    const adding = call(addStaff, { email: ' Second@Vendor.example', role: 'support' });
    await expect(adding).rejects.toMatchObject({ details: { reason: 'already_staff' } });
    const support = { email, role: 'support' };
    const demoting = call(changeStaffRole, support, { seen: { role: 'support' } });
    await expect(demoting).rejects.toMatchObject(conflictOn('role'));
    expect(await call(listStaff)).toContainEqual({ email, role: 'operator' });

    await call(removeStaff, email);
    const changing = call(changeStaffRole, support, { seen: { role: 'operator' } });
    await expect(changing).rejects.toMatchObject(gone);
    expect(await call(listStaff)).toEqual([stays]);
  });

  it('does not undo the promotion or the removal of a member', async () => {
    const organization = await world.addOrganization('korzen');
    const member = { email: 'member@acme.example', role: 'member' };
    await call(inviteMember, organization, member);
    await call(changeMemberRole, organization, { ...member, role: 'owner' });

    const save = () => call(changeMemberRole, organization, member, { seen: { role: 'member' } });
    await expect(save()).rejects.toMatchObject(conflictOn('role'));
    await call(removeMember, organization, member.email);
    await expect(save()).rejects.toMatchObject(gone);
    expect(await call(listMembers, organization)).toMatchObject([
      { email: organization.ownerEmail },
    ]);
  });
});
