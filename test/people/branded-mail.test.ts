import { afterAll, beforeAll, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { listAuditEntries } from '@/lib/audit/list-audit-entries';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { setStaff } from '@/lib/identity/people/staff';
import { requestSignInMail } from '@/lib/identity/sign-in/request-sign-in-mail';
import { sendDueMail } from '@/lib/mail/send-due-mail';
import { startMailServer, type MailServer } from '../support/mail-server';
import { createWorld, type World } from '../support/world';

const logo = `data:image/gif;base64,${btoa('GIF89a, and so on')}`;
const brand = { logo, color: '#0f766e', supportUrl: 'https://help.example/' };

let server: MailServer;
let world: World;

beforeAll(async () => {
  server = await startMailServer();
  world = await createWorld({ config: { smtpUrl: server.url }, products: { korzen: { brand } } });
});

afterAll(async () => {
  await world.close();
  await server.stop();
});

async function lastMailTo(email: string, ctx = world.ctx) {
  await sendDueMail(ctx);
  return server.messagesTo(email).at(-1)!;
}

async function signInMail(email: string, next?: string, ctx = world.ctx) {
  await requestSignInMail(ctx, { email, locale: 'en', next });
  return lastMailTo(email, ctx);
}

test("a customer's mail is their product's, and a sign-in link that of the page they want", async () => {
  const email = 'both@example.com';
  for (const [productId, name] of Object.entries({ kennmarq: 'Kennmarq', korzen: 'Korzen' })) {
    const organization = await world.addOrganization(productId);
    const owner = await world.person(organization.ownerEmail);
    await inviteMember(world.ctx, owner, organization, { email, role: 'member' });
    const invitation = await lastMailTo(email);
    const link = await signInMail(email, `/orgs/${productId}/${organization.externalId}/setup`);

    expect(link.subject).toBe(`Your sign-in link for ${name}`);
    for (const mail of [invitation, link]) {
      expect(mail.from).toBe(`"${name}" <webhooks@localhost>`);
      expect(JSON.stringify(mail)).not.toMatch(/postbode/i);
    }
  }

  const { html, text } = server.messagesTo(email).at(-1)!;
  expect(html).toContain('background:#0f766e;color:#ffffff');
  expect(html).toContain(`<img src="${logo}"`);
  expect(text).toContain('Help: https://help.example/');
});

test("staff get the installation's mail, and a name in MAIL_FROM is kept", async () => {
  const email = 'support@vendor.example';
  await setStaff(world.ctx, systemActor, { email, role: 'support' });
  expect((await signInMail(email)).subject).toBe('Your sign-in link for Postbode');

  const config = { ...world.ctx.config, mailFrom: 'Acme <hooks@acme.example>' };
  const mail = await signInMail(email, undefined, { ...world.ctx, config });
  expect(mail.from).toBe('"Acme" <hooks@acme.example>');
});

test("in an organization's audit log, what nobody did is the product's doing", async () => {
  const organization = await world.addOrganization('korzen');
  const email = 'invited@example.com';
  await inviteMember(world.ctx, systemActor, organization, { email, role: 'member' });
  const owner = await world.person(organization.ownerEmail);
  const { items } = await listAuditEntries(world.ctx, owner, organization);
  expect(items[0]).toMatchObject({ actorKind: 'system', actorLabel: 'Korzen' });
});
