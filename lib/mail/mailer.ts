import { createTransport } from 'nodemailer';
import { SECOND } from '@/lib/values/time';

export interface OutgoingMail {
  to: string;
  subject: string;
  text: string;
  html: string;
}

/** Resolves once the mail server has accepted the mail. */
export type Mailer = (mail: OutgoingMail) => Promise<void>;

function transportFor(smtpUrl: string) {
  return createTransport({
    url: smtpUrl,
    // The defaults run to minutes, for which one silent server would hold up all mail.
    dnsTimeout: 10 * SECOND,
    connectionTimeout: 10 * SECOND,
    greetingTimeout: 10 * SECOND,
    socketTimeout: 20 * SECOND,
  });
}

/** Connects and logs in, but sends nothing. */
export async function checkMailServer(smtpUrl: string): Promise<void> {
  await transportFor(smtpUrl).verify();
}

export function createMailer(smtpUrl: string, from: string): Mailer {
  const transport = transportFor(smtpUrl);
  return async ({ to, ...content }) => {
    await transport.sendMail({
      ...content,
      from,
      to: { name: '', address: to },
      // Keeps out-of-office replies away (RFC 3834).
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
  };
}

/** A 5xx to the recipient. One to our login or sender address says nothing about the mail. */
export function isRecipientRefused(error: unknown): boolean {
  const { command, responseCode = 0 } = Object(error) as {
    command?: string;
    responseCode?: number;
  };
  return command === 'RCPT TO' && responseCode >= 500;
}
