// Owns what owners and operators are told. A notice is written in the transaction that causes it,
// so no crash can make a loss silent. The feature `mail` sends it.
export { canSendMail } from './can-send-mail';
export type { InvitationMail, MailContent, OperatorMail, OwnerMail, SignInMail } from './mail';
export {
  isTimeForNotice,
  notifyOperators,
  notifyOwners,
  notifyOwnersOnceADay,
} from './notify-owners';
