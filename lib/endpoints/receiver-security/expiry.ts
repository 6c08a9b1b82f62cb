// Imports nothing of Node, as the endpoint's card warns from the same moment as the mail.
import { DAY } from '@/lib/values/time';

export const CERTIFICATE_WARNING_MS = 30 * DAY;
