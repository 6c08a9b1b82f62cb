// How the settings of an endpoint in poll mode differ from those of one that is sent to.
import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/values/refusal';
import type { EndpointFormat } from '@/lib/values/vocabulary';

/** Lists, e-mails and the audit log name an endpoint by its origin, so this one has a word there. */
export const NO_URL = { url: '', origin: 'polling' };

export function pollUrl(ctx: Context, endpointId: string): string {
  return `${ctx.config.publicUrl}/api/v1/poll/${endpointId}`;
}

interface PushSettings {
  url?: string | null;
  format?: EndpointFormat;
  headers?: Record<string, string> | null;
  client_certificate?: object | null;
  oauth2?: object | null;
  rate_limit_per_minute?: number | null;
}

/** A setting that would do nothing is refused, as its author expects something of it. */
export function refusePushSettings(wanted: PushSettings): void {
  const isGiven = {
    url: Boolean(wanted.url?.trim()),
    format: (wanted.format ?? 'json') !== 'json',
    headers: Object.keys(wanted.headers ?? {}).length > 0,
    client_certificate: Boolean(wanted.client_certificate),
    oauth2: Boolean(wanted.oauth2),
    rate_limit_per_minute: Boolean(wanted.rate_limit_per_minute),
  };
  const [field] = Object.entries(isGiven).find(([, given]) => given) ?? [];
  if (field === undefined) return;

  const message = `${field}: nothing is sent to an endpoint in poll mode, so leave this out.`;
  throw new Refusal('invalid_request', message, { field });
}
