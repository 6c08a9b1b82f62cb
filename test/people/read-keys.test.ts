import { expect, test } from 'vitest';
import { systemActor, type Actor } from '@/lib/access/actor';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { createOrganizationKey } from '@/lib/identity/keys/create-key';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { removeMember } from '@/lib/identity/people/members';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

async function makeKey(actor: Actor, organization: OrganizationRef) {
  return (await createOrganizationKey(world.ctx, actor, organization, {})).token;
}

test('removing a member revokes the read keys that they made there, and no others', async () => {
  const { ctx } = world;
  const here = await world.addOrganization('kennmarq');
  const elsewhere = await world.addOrganization('kennmarq');
  const email = 'leaving@example.com';
  for (const organization of [here, elsewhere]) {
    await inviteMember(ctx, systemActor, organization, { email, role: 'owner' });
  }
  const leaving = await world.person(email);
  const staying = await world.person(here.ownerEmail);
  const theirs = await makeKey(leaving, here);
  const others = [await makeKey(leaving, elsewhere), await makeKey(staying, here)];

  await removeMember(ctx, staying, here, email);

  await expect(authenticateKey(ctx, theirs)).rejects.toMatchObject({ code: 'unauthorized' });
  for (const token of others) {
    expect(await authenticateKey(ctx, token)).toMatchObject({ role: 'read' });
  }
  const revocations = { organizationId: here.id, action: 'key_revoked' };
  expect(await ctx.db.auditEntry.count({ where: revocations })).toBe(1);
});
