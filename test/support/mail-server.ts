import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { vi } from 'vitest';
import { serverCertificate } from './certificates';

const login = { username: 'postbode@example.com', password: 'p@ss:w/rd#+%' };

export interface MailServerOptions {
  /** With TLS it also demands a login, which is in its `url`. */
  tls?: 'implicit' | 'starttls';
  /** It answers further connections with 421. */
  maxClients?: number;
}

export interface ReceivedMail {
  /** The envelope's recipients. */
  to: string[];
  from: string;
  subject: string;
  text: string;
  html: string;
  headerNames: string[];
  wasEncrypted: boolean;
  /** The first URL in the text. */
  link: string;
}

async function parse(stream, session): Promise<ReceivedMail> {
  const mail = await simpleParser(stream);
  return {
    to: session.envelope.rcptTo.map((recipient) => recipient.address),
    from: mail.from.text,
    subject: mail.subject,
    text: mail.text,
    html: mail.html,
    headerNames: [...mail.headers.keys()],
    wasEncrypted: session.secure,
    link: /^https?:\S+$/m.exec(mail.text)?.[0] ?? '',
  };
}

/** A real SMTP server on loopback. After `stop`, `restart` brings it back on the same port. */
export async function startMailServer({ tls, maxClients }: MailServerOptions = {}) {
  const messages: ReceivedMail[] = [];
  const refused = new Set<string>();
  const deferred = new Set<string>();
  const counts = { connections: 0, logins: 0, offered: 0 };
  let server;

  async function listen(port: number): Promise<number> {
    server = new SMTPServer({
      ...(tls ? serverCertificate() : { authOptional: true, disabledCommands: ['STARTTLS'] }),
      secure: tls === 'implicit',
      maxClients,
      disableReverseLookup: true,
      closeTimeout: 50,
      onConnect(_session, done) {
        counts.connections += 1;
        done();
      },
      onAuth({ username, password }, _session, done) {
        counts.logins += 1;
        const fits = username === login.username && password === login.password;
        done(fits ? null : new Error('Wrong password'), { user: username });
      },
      onRcptTo({ address }, _session, done) {
        if (deferred.has(address)) {
          return done(Object.assign(new Error('Try again later'), { responseCode: 450 }));
        }
        done(refused.has(address) ? new Error('No such mailbox') : undefined);
      },
      onData(stream, session, done) {
        parse(stream, session).then(async (mail) => {
          counts.offered += 1;
          await mailServer.beforeAccepting();
          messages.push(mail);
          done();
        }, done);
      },
    });
    // A sender that is killed in mid-mail resets its connection.
    server.on('error', () => {});
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server.server.address().port;
  }

  async function stop(): Promise<void> {
    const stopping = server;
    server = undefined;
    if (stopping) await new Promise((resolve) => stopping.close(resolve));
  }

  const port = await listen(0);
  const messagesTo = (address: string) => messages.filter((mail) => mail.to.includes(address));

  const credentials = tls ? `${Object.values(login).map(encodeURIComponent).join(':')}@` : '';

  const mailServer = {
    url: `${tls === 'implicit' ? 'smtps' : 'smtp'}://${credentials}127.0.0.1:${port}`,
    counts,
    /** Replace it to keep the sender waiting. */
    beforeAccepting: (): Promise<unknown> | undefined => undefined,
    messages,
    messagesTo,
    /** Addresses that it answers with 550. */
    refused,
    /** Addresses that it answers with 450. */
    deferred,
    stop,
    async restart() {
      await stop();
      await listen(port);
    },
    /** The `count`th mail to this address, once it has come. */
    waitForMail: (address: string, count = 1) =>
      vi.waitUntil(() => messagesTo(address)[count - 1], { timeout: 20_000 }),
  };
  return mailServer;
}

export type MailServer = Awaited<ReturnType<typeof startMailServer>>;
