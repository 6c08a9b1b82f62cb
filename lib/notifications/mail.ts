// What an e-mail is about. It is stored as JSON, and worded in the recipient's language when sent.
import type { FailureCause } from '@/lib/destinations';

interface FailureFacts {
  endpointId: string;
  /** Never the whole URL, which may be a credential. */
  origin: string;
  cause: FailureCause;
  error: string;
  status: number | null;
}

export interface EndpointPausedMail extends FailureFacts {
  kind: 'endpoint_paused';
  /** ISO 8601. */
  failingSince: string;
}

export interface DeliveryFailedMail extends FailureFacts {
  kind: 'delivery_failed';
  deliveryId: string;
}

export interface QuotaExceededMail {
  kind: 'quota_exceeded';
  plan: string;
  limit: number;
  /** ISO 8601. */
  at: string;
}

export interface ReaderStoppedMail {
  kind: 'reader_stopped';
  endpointId: string;
  /** ISO 8601: when the delivery that has waited longest was queued. */
  since: string;
}

export interface UnreadExpiredMail {
  kind: 'unread_expired';
  endpointId: string;
}

export interface CertificateExpiringMail {
  kind: 'certificate_expiring';
  endpointId: string;
  origin: string;
  /** ISO 8601. */
  expiresAt: string;
}

export type OwnerMail =
  | CertificateExpiringMail
  | ReaderStoppedMail
  | UnreadExpiredMail
  | EndpointPausedMail
  | DeliveryFailedMail
  | QuotaExceededMail;

/** Many healthy endpoints stopped answering one worker together, so the fault is likely its own. */
export interface NetworkDownMail {
  kind: 'network_down';
  /** The name of the worker's machine. */
  host: string;
  /** What is wrong with the proxy, in English, if that is the cause. */
  proxyFault?: string;
  /** ISO 8601. */
  since: string;
}

export type OperatorMail = NetworkDownMail;

/** The link's token is made when the mail is sent, so that it is never stored readable. */
export interface SignInMail {
  kind: 'sign_in';
  locale: string;
  /** The dashboard path to open afterwards. */
  next: string | null;
}

export interface InvitationMail {
  kind: 'invitation';
  locale: string;
  invitedBy: string;
}

export type MailContent = OwnerMail | OperatorMail | SignInMail | InvitationMail;
