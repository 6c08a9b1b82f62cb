import { expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { removeMember } from '@/lib/identity/people/members';
import { removeStaff, setStaff } from '@/lib/identity/people/staff';
import {
  createFirstOperatorLink,
  createLoginLink,
} from '@/lib/identity/sign-in/command-line-links';
import { createPortalLink } from '@/lib/identity/sign-in/create-portal-link';
import { findSessionActor } from '@/lib/identity/sign-in/sessions';
import { redeemLink } from '@/lib/identity/sign-in/links';
import { sharedWorld } from '../support/world';

const HOUR = 3600;
const SPENT = { details: { reason: 'link_spent' } };

const world = sharedWorld();

function redeem({ url }: { url: string }, email?: string) {
  return redeemLink(world.ctx, { token: new URL(url).searchParams.get('token'), email });
}

async function linkOfKind(kind: string) {
  const organization = await world.addOrganization('korzen');
  const email = organization.ownerEmail;
  return kind === 'portal'
    ? createPortalLink(world.ctx, systemActor, organization, { email, role: 'owner' })
    : createLoginLink(world.ctx, systemActor, { email });
}

test.for([
  { kind: 'user', linkHours: 24, sessionHours: 30 * 24 },
  { kind: 'portal', linkHours: 1, sessionHours: 8 },
])('a $kind link and its session end on time', async ({ kind, linkHours, sessionHours }) => {
  const [used, late] = [await linkOfKind(kind), await linkOfKind(kind)];
  world.clock.advance(linkHours * HOUR - 1);
  const session = await redeem(used);
  world.clock.advance(1);
  await expect(redeem(late)).rejects.toMatchObject(SPENT);

  world.clock.advance(sessionHours * HOUR - 2);
  expect(await findSessionActor(world.ctx, session)).toMatchObject({ kind });
  world.clock.advance(1);
  expect(await findSessionActor(world.ctx, session)).toBeNull();
});

test('of several who open a link at once, one gets in', async () => {
  const link = await linkOfKind('user');
  const tries = await Promise.allSettled([1, 2, 3, 4].map(() => redeem(link)));
  expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

test('the first operator stays, and a start-up link makes no second', async () => {
  const first = await createFirstOperatorLink(world.ctx);
  const second = await createFirstOperatorLink(world.ctx);
  const session = await redeem(second!, 'operator@vendor.example');
  expect(await findSessionActor(world.ctx, session)).toMatchObject({ staffRole: 'operator' });

  await expect(redeem(first!, 'other@vendor.example')).rejects.toMatchObject(SPENT);
  expect(await createFirstOperatorLink(world.ctx)).toBeNull();
  await expect(removeStaff(world.ctx, systemActor, 'operator@vendor.example')).rejects.toThrow(
    /at least one operator/,
  );
});

test('a role given back revives neither a session nor a link', async () => {
  const person = { email: 'support@vendor.example', staff: 'support' };
  const session = await redeem(await createLoginLink(world.ctx, systemActor, person));
  const unused = await createLoginLink(world.ctx, systemActor, person);
  await removeStaff(world.ctx, systemActor, person.email);
  await setStaff(world.ctx, systemActor, { email: person.email, role: 'support' });

  expect(await findSessionActor(world.ctx, session)).toBeNull();
  await expect(redeem(unused)).rejects.toMatchObject(SPENT);
});

test.for(['member', 'stranger'])('removing a %s ends their portal access there', async (who) => {
  const [here, there] = [
    await world.addOrganization('korzen'),
    await world.addOrganization('korzen'),
  ];
  const email = `${who}@acme.example`;
  const linkTo = (organization, holder = email) =>
    createPortalLink(world.ctx, systemActor, organization, { email: holder, role: 'owner' });
  const remove = () => removeMember(world.ctx, systemActor, here, email.toUpperCase());
  if (who === 'member') await inviteMember(world.ctx, systemActor, here, { email, role: 'member' });
  const session = await redeem(await linkTo(here));
  const unused = await linkTo(here);
  const elsewhere = await redeem(await linkTo(there));
  const colleague = await redeem(await linkTo(here, 'colleague@acme.example'));

  await remove();
  expect(await findSessionActor(world.ctx, session)).toBeNull();
  await expect(redeem(unused)).rejects.toMatchObject(SPENT);
  expect(await findSessionActor(world.ctx, elsewhere)).not.toBeNull();
  expect(await findSessionActor(world.ctx, colleague)).not.toBeNull();
  await expect(remove()).rejects.toMatchObject({ code: 'not_found' });
});
