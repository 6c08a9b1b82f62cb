// The cookie that names a session. Both next-auth and proxy.ts read it.
import type { Config } from '@/lib/config';
import { deriveKey } from '@/lib/platform/encryption';

/** Kept in the cookie of a portal session, as it is still needed once the session's row is gone. */
export interface PortalVisit {
  productId: string;
  returnUrl: string | null;
  /** Of the link that opened it. */
  tokenHash: string;
}

declare module 'next-auth/jwt' {
  interface JWT {
    portal?: PortalVisit;
  }
}

interface SessionCookie {
  name: string;
  secret: string;
  isSecure: boolean;
}

export function sessionCookie({ publicUrl, secret }: Config): SessionCookie {
  const isSecure = publicUrl.startsWith('https:');
  return {
    name: `${isSecure ? '__Host-' : ''}postbode-session`,
    secret: deriveKey(secret, 'session cookie').toString('base64'),
    isSecure,
  };
}
