// A client certificate and OAuth settings while they are being typed.
import type { Fields } from '@/lib/values/edit';

export const emptyCertificate = { cert: '', key: '' };
export const emptyOAuth = {
  token_url: '',
  client_id: '',
  client_secret: '',
  scope: '',
  audience: '',
};

/** Null keeps what is saved, which never comes back from the server. */
export type SecurityDraft = {
  certificate: typeof emptyCertificate | null;
  oauth2: typeof emptyOAuth | null;
};

export const keepSecurity: SecurityDraft = { certificate: null, oauth2: null };

/** Fields that are all left empty remove the setting. */
function toSetting(typed: Record<string, string> | null): object | null | undefined {
  if (typed === null) return undefined;
  return Object.values(typed).some((text) => text.trim() !== '') ? typed : null;
}

export function toSecurityInput({ certificate, oauth2 }: SecurityDraft): Fields {
  return { client_certificate: toSetting(certificate), oauth2: toSetting(oauth2) };
}
