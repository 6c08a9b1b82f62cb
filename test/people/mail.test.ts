import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sendDueMail } from '@/lib/mail/send-due-mail';
import { inviteMember, resendInvitation } from '@/lib/identity/people/invite-member';
import { listMembers, removeMember } from '@/lib/identity/people/members';
import { rememberLocale } from '@/lib/identity/people/own-account';
import { requestSignInMail } from '@/lib/identity/sign-in/request-sign-in-mail';
import { setStaff } from '@/lib/identity/people/staff';
import { systemActor } from '@/lib/access/actor';
import { notifyOperators } from '@/lib/notifications/notify-owners';
import { runOutRetries } from '../history/stories';
import { startMailServer, type MailServer } from '../support/mail-server';
import { createWorld, type World } from '../support/world';

const HOSTILE = '<script>alert(1)</script> & {name}';

let server: MailServer;
let world: World;

beforeAll(async () => {
  server = await startMailServer();
  world = await createWorld({ config: { smtpUrl: server.url } });
});

afterAll(async () => {
  await world.close();
  await server.stop();
});

async function mailsTo(address: string) {
  await sendDueMail(world.ctx);
  return server.messagesTo(address);
}

async function ownedBy(locale, productId = 'korzen', plan?: string) {
  const organization = await world.addOrganization(productId, {
    name: HOSTILE,
    ...(plan && { plan }),
  });
  const owner = await world.person(organization.ownerEmail);
  await rememberLocale(world.ctx, owner as never, locale);
  return { organization, owner };
}

function expectNameAsText(mail) {
  expect(mail.text).toContain(HOSTILE);
  expect(mail.html).not.toContain('<script');
  expect(mail.html).toContain('&#60;script&#62;');
}

describe.for([
  {
    locale: 'en',
    paused: 'are paused',
    failed: 'could not be delivered',
    quota: '1,000 decisions',
    invited: 'You are invited',
    network: 'seems to have lost its network',
  },
  {
    locale: 'nl',
    paused: 'zijn gepauzeerd',
    failed: 'kon niet worden afgeleverd',
    quota: '1.000 beslissingen',
    invited: 'Je bent uitgenodigd',
    network: 'lijkt geen netwerk meer te hebben',
  },
  {
    locale: 'de',
    paused: 'sind pausiert',
    failed: 'konnte nicht zugestellt werden',
    quota: '1.000 Entscheidungen',
    invited: 'Einladung',
    network: 'scheint kein Netzwerk mehr zu haben',
  },
])('mail in $locale', (words) => {
  test.for([
    ['korzen', 'paused', '/setup#'],
    ['kennmarq', 'failed', '/deliveries/'],
  ])('tells an owner in %s that it has %s, and why', async ([productId, kind, path]) => {
    const { organization } = await ownedBy(words.locale, productId);
    const endpoint = await world.addEndpoint(organization);
    endpoint.receiver.respond = () => 418;
    await world.publish(organization);
    await runOutRetries(world, productId);

    const [mail, ...others] = await mailsTo(organization.ownerEmail);
    expect(others).toEqual([]);
    expect(mail.subject).toContain(words[kind]);
    expect(mail.text).toContain('418');
    expect(mail.link).toContain(path);
    expect(mail.text + mail.html).not.toContain('/hooks');
    expectNameAsText(mail);
  });

  test("tells an owner of the plan's limit", async () => {
    const { organization } = await ownedBy(words.locale, 'korzen', 'trial');
    await world.addEndpoint(organization);
    await world.publishMany(organization, 1001);

    const [mail] = await mailsTo(organization.ownerEmail);
    expect(mail.text).toContain(words.quota);
    expectNameAsText(mail);
  });

  test("tells the operators, and nobody else, that a worker's network seems down", async () => {
    const operator = `operator@${words.locale}.example`;
    const support = `support@${words.locale}.example`;
    await setStaff(world.ctx, systemActor, { email: operator, role: 'operator' });
    await setStaff(world.ctx, systemActor, { email: support, role: 'support' });
    await rememberLocale(world.ctx, (await world.person(operator)) as never, words.locale as never);
    const { organization } = await ownedBy(words.locale);
    const facts = { host: 'worker-7', since: '2027-03-01T10:15:30.000Z' };
    await notifyOperators(world.ctx.db, { kind: 'network_down', ...facts }, world.clock.now());

    const [mail, ...others] = await mailsTo(operator);
    expect(others).toEqual([]);
    expect(mail.subject).toContain(`worker-7 ${words.network}`);
    expect(mail.text).toContain('2027-03-01 10:15 UTC');
    expect(mail.link).toBe(`${world.ctx.config.publicUrl}/overview`);
    expect(await mailsTo(support)).toEqual([]);
    expect(await mailsTo(organization.ownerEmail)).toEqual([]);
  });

  test('invites someone', async () => {
    const { organization, owner } = await ownedBy('en');
    const email = `${words.locale}@invited.example`;
    await inviteMember(world.ctx, owner, organization, {
      email,
      role: 'member',
      locale: words.locale,
    });

    const [mail] = await mailsTo(email);
    expect(mail.subject).toContain(words.invited);
    expect(mail.html).toContain(`<html lang="${words.locale}">`);
    expectNameAsText(mail);
  });
});

test('a line break in a name starts no header', async () => {
  const { organization, owner } = await ownedBy('en');
  const name = 'Shop\r\nBcc: other@example.com';
  await world.ctx.db.organization.update({ where: { id: organization.id }, data: { name } });
  const email = 'header@invited.example';
  await inviteMember(world.ctx, owner, organization, { email, role: 'member', locale: 'en' });

  const [mail] = await mailsTo(email);
  expect(mail.to).toEqual([email]);
  expect(mail.headerNames).not.toContain('bcc');
  expect(mail.subject).toContain('Shop Bcc: other@example.com');
});

test('an invitation that is withdrawn before it leaves is not sent', async () => {
  const { organization, owner } = await ownedBy('en');
  const email = 'typo@invited.example';
  await inviteMember(world.ctx, owner, organization, { email, role: 'member', locale: 'en' });
  await removeMember(world.ctx, owner, organization, email);
  expect(await mailsTo(email)).toEqual([]);
});

test('an address gets 5 sign-in links in 30 minutes', async () => {
  const { ownerEmail: email } = await world.addOrganization('korzen');
  const ask = () => requestSignInMail(world.ctx, { email, locale: 'en' });
  for (let count = 0; count < 5; count++) await ask();
  await expect(ask()).rejects.toMatchObject({ code: 'rate_limited' });
  expect(await mailsTo(email)).toHaveLength(5);

  world.clock.advance(30 * 60);
  await ask();
  expect(await mailsTo(email)).toHaveLength(6);
});

test('mail that the server refuses is tried again, and holds up no other', async () => {
  const { ownerEmail: refused } = await world.addOrganization('korzen');
  const { ownerEmail: accepted } = await world.addOrganization('korzen');
  server.refused.add(refused);
  for (const email of [refused, accepted]) {
    await requestSignInMail(world.ctx, { email, locale: 'en' });
  }
  expect(await mailsTo(accepted)).toHaveLength(1);
  expect(await mailsTo(refused)).toHaveLength(0);

  server.refused.clear();
  world.clock.advance(5);
  expect(await mailsTo(refused)).toHaveLength(1);
});

test.for([
  { name: 'soon', waitDays: 0 },
  { name: 'late', waitDays: 8 },
])(
  'a refused invitation shows as such, and can be sent again $name',
  async ({ name, waitDays }) => {
    const { organization, owner } = await ownedBy('en');
    const email = `${name}@invited.example`;
    async function undelivered() {
      await sendDueMail(world.ctx);
      const members = await listMembers(world.ctx, owner, organization);
      return members.filter((member) => member.invitationFailed).map((member) => member.email);
    }
    server.refused.add(email);
    await inviteMember(world.ctx, owner, organization, { email, role: 'member' });
    expect(await undelivered()).toEqual([email]);
    world.clock.advance(waitDays * 24 * 3600);
    expect(await undelivered()).toEqual([email]);

    server.refused.clear();
    await resendInvitation(world.ctx, owner, organization, { email });
    world.clock.advance(3600);
    expect(await undelivered()).toEqual([]);
    expect(server.messagesTo(email)).toHaveLength(1);
  },
);

test('mail is given up after 7 days, but only if its recipient is refused for good', async () => {
  const { organization, owner } = await ownedBy('en');
  const [gone, full] = ['gone@invited.example', 'full@invited.example'];
  server.refused.add(gone);
  server.deferred.add(full);
  for (const email of [gone, full]) {
    await inviteMember(world.ctx, owner, organization, { email, role: 'member' });
  }
  async function waitingAfter(hours: number) {
    world.clock.advance(hours * 3600);
    await sendDueMail(world.ctx);
    const where = { organizationId: organization.id, sentAt: null };
    return (await world.ctx.db.mail.findMany({ where })).map((mail) => mail.recipient).sort();
  }

  expect(await waitingAfter(7 * 24 - 1)).toEqual([full, gone]);
  await server.stop();
  expect(await waitingAfter(2)).toEqual([full, gone]);
  await server.restart();
  expect(await waitingAfter(1)).toEqual([full]);
  expect(JSON.stringify(world.logLines)).toContain('Gave up on an e-mail');
});
