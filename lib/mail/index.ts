// Owns the wording and sending of e-mail, from the outbox that other features write. A mail is
// tried until the server takes it, and a link's token is made only then.
export { checkMailServer } from './mailer';
export { discardVoidMail } from './outbox';
export { sendDueMail } from './send-due-mail';
