// Imports nothing of Node, as the form starts from the same values that a save is checked against.
import type { EndpointFormat, EndpointMode } from '@/lib/values/vocabulary';
import type { SettingsView } from './endpoint-view';
import { toPlainSettings, type PlainSettings } from './plain-settings';

/** What the Edit form shows, by the names in the API. */
export type EditableSettings = PlainSettings & {
  url: string;
  format: EndpointFormat;
  mode: EndpointMode;
  summary_minutes: number | null;
  event_types: string[] | null;
  /** The values are never shown, so a version tells whether they are the same. */
  headers: { names: string[]; version: string } | null;
  client_certificate: { subject: string; version: string } | null;
  oauth2: SettingsView['oauth2'];
};

export function editableSettings(endpoint: SettingsView): EditableSettings {
  const { headerNames: names, headersVersion: version, clientCertificate: certificate } = endpoint;
  return {
    url: endpoint.url,
    format: endpoint.format,
    mode: endpoint.mode,
    summary_minutes: endpoint.summaryMinutes,
    event_types: endpoint.eventTypes,
    headers: version === null ? null : { names, version },
    client_certificate: certificate && {
      subject: certificate.subject,
      version: certificate.version,
    },
    oauth2: endpoint.oauth2,
    ...toPlainSettings(endpoint),
  };
}
