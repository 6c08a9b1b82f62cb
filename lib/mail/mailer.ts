// The mail server in SMTP_URL: connections to it, and what its refusals mean.
import { createTransport } from 'nodemailer';
import addressparser from 'nodemailer/lib/addressparser';
import { SECOND } from '@/lib/values/time';

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/i;

export interface OutgoingMail {
  to: string;
  /** Used unless MAIL_FROM has a name of its own. */
  senderName: string;
  subject: string;
  text: string;
  html: string;
}

/** One connection, which opens with the first mail and is kept for the next. */
export interface Mailer {
  /** Resolves once the mail server has accepted the mail. */
  send(mail: OutgoingMail): Promise<void>;
  close(): void;
}

/** Otherwise whoever is on the way can hide the offer of STARTTLS, and then read the password. */
export function requiresTls(smtpUrl: string): boolean {
  const { password, hostname } = new URL(smtpUrl);
  return password !== '' && !LOOPBACK_HOST.test(hostname);
}

/** What the URL's query says goes before these. */
function connectionOptions(smtpUrl: string) {
  return {
    url: smtpUrl,
    requireTLS: requiresTls(smtpUrl),
    // The defaults run to minutes, for which one silent server would hold up all mail.
    dnsTimeout: 10 * SECOND,
    connectionTimeout: 10 * SECOND,
    greetingTimeout: 10 * SECOND,
    socketTimeout: 20 * SECOND,
  };
}

/** Connects and logs in, but sends nothing. */
export async function checkMailServer(smtpUrl: string): Promise<void> {
  await createTransport(connectionOptions(smtpUrl)).verify();
}

export function openMailer(smtpUrl: string, from: string): Mailer {
  const transport = createTransport({
    ...connectionOptions(smtpUrl),
    pool: true,
    maxConnections: 1,
    // The outbox does the retrying.
    maxRequeues: 0,
  });
  const [sender] = addressparser(from, { flatten: true });
  return {
    async send({ to, senderName, ...content }) {
      await transport.sendMail({
        ...content,
        from: { name: sender?.name || senderName, address: sender?.address ?? from },
        // Mail programs show a logo that is attached, and none that is a data URL.
        attachDataUrls: true,
        to: { name: '', address: to },
        // Keeps out-of-office replies away (RFC 3834).
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
    },
    close: () => transport.close(),
  };
}

/**
 * The status with which the server answered to the recipient, if that is what failed. One to our
 * login or sender address says nothing about the mail.
 */
export function recipientStatus(error: unknown): number | null {
  const { command, responseCode } = Object(error) as { command?: string; responseCode?: number };
  return command === 'RCPT TO' ? (responseCode ?? null) : null;
}
