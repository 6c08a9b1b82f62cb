import { systemActor } from '@/lib/access/actor';
import { createAlertEndpoint } from '@/lib/alerts';
import { createOrganizationKey } from '@/lib/identity/keys/create-key';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { setStaff } from '@/lib/identity/people/staff';
import { replayEndpoint } from '@/lib/operations/replay/replay-endpoint';
import type { World } from '../../support/world';

/** One organization with some of everything, and an actor of each kind in it and outside it. */
export async function setScene(world: World) {
  await world.reset();
  const { ctx } = world;
  const organization = await world.addOrganization('kennmarq');
  const other = await world.addOrganization('kennmarq');
  const endpoint = await world.addEndpoint(organization, { ordered: true });
  const eventId = await world.publish(organization);
  const { operationId } = await replayEndpoint(ctx, systemActor, endpoint.id, { ids: [eventId] });
  await world.work();
  await world.publish(organization);

  for (const email of ['member@acme.example', 'spare@acme.example']) {
    await inviteMember(ctx, systemActor, organization, { email, role: 'member' });
  }
  await setStaff(ctx, systemActor, { email: 'operator@vendor.example', role: 'operator' });
  await setStaff(ctx, systemActor, { email: 'support@vendor.example', role: 'support' });
  await createOrganizationKey(ctx, systemActor, organization, {});

  // The address of a portal link's holder is an operator's, which must confer nothing.
  const portal = ({ id }, role) => ({
    kind: 'portal',
    email: 'operator@vendor.example',
    organizationId: id,
    role,
  });
  const confinedKey = ({ id }) => ({ ...world.key('kennmarq', 'read'), organizationId: id });

  const actors = {
    owner: await world.person(organization.ownerEmail),
    member: await world.person('member@acme.example'),
    support: await world.person('support@vendor.example'),
    operator: await world.person('operator@vendor.example'),
    portalOwner: portal(organization, 'owner'),
    portalMember: portal(organization, 'member'),
    publishKey: world.key('kennmarq', 'publish'),
    readKey: world.key('kennmarq', 'read'),
    adminKey: world.key('kennmarq', 'admin'),
    confinedKey: confinedKey(organization),
    otherOwner: await world.person(other.ownerEmail),
    otherPortal: portal(other, 'owner'),
    otherConfinedKey: confinedKey(other),
    otherProductKey: world.key('korzen', 'admin'),
    testKey: world.key('kennmarq', 'admin', 'test'),
  };

  return {
    actors,
    organization,
    endpoint,
    eventId,
    operationId,
    deliveryId: (await ctx.db.endedDelivery.findFirstOrThrow()).id,
    pendingId: (await ctx.db.pendingDelivery.findFirstOrThrow()).id,
    alertEndpoint: await createAlertEndpoint(ctx, actors.adminKey, { url: endpoint.url }),
    keyId: (await ctx.db.apiKey.findFirstOrThrow()).id,
  };
}

export type Scene = Awaited<ReturnType<typeof setScene>>;
export type ActorName = keyof Scene['actors'];
