import { DAY, HOUR, MINUTE } from '@/lib/values/time';

export const lifetimes = {
  userSession: 30 * DAY,
  portalSession: 8 * HOUR,
  mailedLink: 30 * MINUTE,
  invitationLink: 7 * DAY,
  commandLineLink: DAY,
  portalLink: HOUR,
};
