// Mail against servers as they really are: with TLS and a login, slow, and sparing of connections.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { requiresTls } from '@/lib/mail/mailer';
import { sendDueMail } from '@/lib/mail/send-due-mail';
import { notifyOwners } from '@/lib/notifications/notify-owners';
import { emailInput } from '@/lib/values/email';
import { testCa } from '../support/certificates';
import { startMailServer, type MailServerOptions } from '../support/mail-server';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

async function serve(options?: MailServerOptions) {
  const server = await startMailServer(options);
  onTestFinished(async () => {
    await server.stop();
    await world.ctx.db.mail.deleteMany();
  });
  return server;
}

function sendTo(smtpUrl: string) {
  return sendDueMail({ ...world.ctx, config: { ...world.ctx.config, smtpUrl } });
}

async function queueMails(count: number) {
  const { id } = await world.addOrganization('korzen');
  const now = world.clock.now();
  for (let limit = 1; limit <= count; limit++) {
    const mail = { kind: 'quota_exceeded', plan: 'trial', limit, at: now.toISOString() } as const;
    await notifyOwners(world.ctx.db, id, mail, now);
  }
}

const trustingOurCa = (url: string) => `${url}?tls.ca=${encodeURIComponent(testCa().pem)}`;

describe.for(['implicit', 'starttls'] as const)('with %s TLS and a login', (tls) => {
  test('mail leaves', async () => {
    const server = await serve({ tls });
    await queueMails(3);
    await sendTo(trustingOurCa(server.url));
    expect(server.messages.map((mail) => mail.wasEncrypted)).toEqual([true, true, true]);
  });

  test('a certificate that is not trusted gets no password, and the mail waits', async () => {
    const server = await serve({ tls });
    await queueMails(1);
    await sendTo(server.url);
    expect(server.counts.logins).toBe(0);
    expect((await world.ctx.db.mail.findFirst())?.lastError).toContain('certificate');
  });
});

test.for([
  ['smtp://user:secret@mail.example.com:587', true],
  ['smtp://mail.example.com', false],
  ['smtp://user:secret@localhost:1025', false],
] as const)('%s insists on TLS: %s', ([url, insists]) => {
  expect(requiresTls(url)).toBe(insists);
});

test('a slow server is given 20 mails at a time on kept connections, each mail once', async () => {
  const server = await serve();
  let openGate = () => {};
  const gate = new Promise<void>((resolve) => (openGate = resolve));
  server.beforeAccepting = () => (server.messages.length === 0 ? undefined : gate);
  await queueMails(100);

  const sending = sendTo(server.url);
  await vi.waitUntil(() => server.counts.offered === 21, { timeout: 30_000 });
  openGate();
  await sending;
  expect(server.messages).toHaveLength(100);
  expect(new Set(server.messages.map((mail) => mail.text)).size).toBe(100);
  expect(server.counts.connections).toBe(20);
});

test('a server that allows 3 connections gets all mail in one run, with no failure counted', async () => {
  const server = await serve({ maxClients: 3 });
  await queueMails(40);
  await sendTo(server.url);
  expect(server.messages).toHaveLength(40);
  expect(await world.ctx.db.mail.count({ where: { failures: { gt: 0 } } })).toBe(0);
});

test.for([
  [' Jörg@Bücher.example\u200b', 'jörg@bücher.example'],
  ['jo\u0308rg@xn--bcher-kva.example', 'jörg@bücher.example'],
  ['用户@例子.example', '用户@例子.example'],
  ['संपर्क@डाटा.example', 'संपर्क@डाटा.example'],
  ["o'brien+hooks@example.com", "o'brien+hooks@example.com"],
  ['"j,doe"@example.com', '"j,doe"@example.com'],
])('an invitation to %j arrives', async ([email, mailbox]) => {
  const server = await serve();
  const organization = await world.addOrganization('korzen');
  await inviteMember(world.ctx, systemActor, organization, { email, role: 'member' });
  await sendTo(server.url);
  expect(server.messages.map((mail) => mail.to)).toEqual([[mailbox]]);
});

test('both spellings of a domain are one address', () => {
  expect(emailInput.parse('Jörg@Bücher.example')).toBe('jörg@xn--bcher-kva.example');
});

test.for([
  'owner',
  '@example.com',
  'a@b@example.com',
  'a b@example.com',
  'a@example.com, b@example.com',
  'a\r\nb@example.com',
  'a\u202Eb@example.com',
  '"a>b"@example.com',
  'a@bücher.example/path',
  'a@',
])('%j is no address', (text) => expect(emailInput.safeParse(text).success).toBe(false));
