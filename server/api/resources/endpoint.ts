import { z } from 'zod';
import {
  endpointFormats,
  endpointModes,
  endpointStatuses,
  environments,
} from '@/lib/values/vocabulary';
import type { EndpointView, EndpointWithSecret, LastAttempt, TestResult } from '@/lib/endpoints';
import { RawJson } from '../../http/write-json';
import { exactObject, time, toTime } from './common';
import { answerExcerpt, attemptResult } from './delivery';

const lastAttempt = z.object({ at: time, delivery_id: z.string(), ...attemptResult.shape });

const missed = z.object({
  count: z
    .int()
    .describe('How many events and summaries Recover would send if you leave out `from`.'),
  capped: z.boolean().describe('Counting stopped early, so there may be more.'),
  since: time.describe('When the oldest missed event was received, or its delivery was created.'),
  until: time.describe('When the endpoint last missed something.'),
});

export const endpointResource = z
  .object({
    id: z.string(),
    organization: z.string(),
    environment: z.enum(environments),
    external_id: z.string().nullable(),
    description: z.string().nullable(),
    metadata: z.record(z.string(), z.string()),
    url: z.string().nullable().describe('A read key sees only its origin. Null in poll mode.'),
    poll_url: z.string().nullable().describe('In poll mode, where its reader fetches.'),
    last_polled_at: time
      .nullable()
      .describe('When its reader last fetched events, accurate to about a minute.'),
    mode: z.enum(endpointModes),
    format: z.enum(endpointFormats),
    event_types: z
      .array(z.string())
      .nullable()
      .describe('Null means all types, including those that are added later.'),
    channels: z
      .array(z.string())
      .nullable()
      .describe('Null means all events, with or without a channel.'),
    filter: exactObject
      .nullable()
      .describe('The filter, with its numbers exactly as you gave them.'),
    summary_minutes: z.int().nullable(),
    header_names: z
      .array(z.string())
      .describe('The names of its custom headers. Their values are never shown.'),
    client_certificate: z
      .object({ subject: z.string(), expires_at: time })
      .nullable()
      .describe('The certificate and its key are never shown.'),
    oauth2: z
      .object({ token_origin: z.string() })
      .nullable()
      .describe('The other OAuth settings are never shown.'),
    egress_addresses: z
      .array(z.string())
      .describe(
        "Where requests come from, for the receiver's firewall. Empty if the product names none.",
      ),
    rate_limit_per_minute: z.int().nullable(),
    ordered: z.boolean().describe('Events with the same ordering_key arrive one at a time.'),
    status: z.enum(endpointStatuses),
    failing_since: time.nullable(),
    paused_at: time.nullable(),
    pause_reason: z.enum(['manual', 'failures']).nullable(),
    last_attempt: lastAttempt
      .nullable()
      .describe('The last attempt at the current URL. Tests do not count.'),
    last_test: lastAttempt.nullable().describe('The last test at the current URL.'),
    missed: missed
      .nullable()
      .describe('What the endpoint has missed, and nobody has recovered or dismissed yet.'),
    old_secrets_expire_at: z
      .array(time)
      .describe('When each replaced secret stops being used to sign deliveries.'),
    unreported_dropped: z.int().describe('Dropped events that the next batch will report.'),
    created_at: time,
  })
  .meta({ id: 'Endpoint' });

export const endpointWithSecretResource = endpointResource
  .extend({
    secret: z
      .string()
      .nullable()
      .describe('The secret is shown only in this answer. Null if you gave your own.'),
  })
  .meta({ id: 'EndpointWithSecret' });

export const testResultResource = z
  .object({
    ...attemptResult.shape,
    duration_ms: z.int(),
    response: answerExcerpt,
    delivery_id: z.string(),
  })
  .meta({ id: 'TestResult' });

function toLastAttempt(view: LastAttempt): z.infer<typeof lastAttempt> {
  return {
    at: view.at.toISOString(),
    delivery_id: view.deliveryId,
    ok: view.cause === null,
    status: view.status,
    cause: view.cause,
    error: view.error,
  };
}

export function toEndpoint(view: EndpointView): z.infer<typeof endpointResource> {
  return {
    id: view.id,
    organization: view.organization.externalId,
    environment: view.environment,
    external_id: view.externalId,
    description: view.description,
    metadata: view.metadata,
    url: view.pollUrl === null ? view.url : null,
    poll_url: view.pollUrl,
    last_polled_at: toTime(view.polledAt),
    mode: view.mode,
    format: view.format,
    event_types: view.eventTypes,
    channels: view.channels.length > 0 ? view.channels : null,
    filter: view.filter === null ? null : new RawJson(view.filter),
    summary_minutes: view.summaryMinutes,
    header_names: view.headerNames,
    client_certificate: view.clientCertificate && {
      subject: view.clientCertificate.subject,
      expires_at: view.clientCertificate.expiresAt.toISOString(),
    },
    oauth2: view.oauth2 && { token_origin: view.oauth2.tokenOrigin },
    egress_addresses: [...view.egressAddresses],
    rate_limit_per_minute: view.rateLimitPerMinute,
    ordered: view.ordered,
    status: view.status,
    failing_since: toTime(view.failingSince),
    paused_at: toTime(view.pausedAt),
    pause_reason: view.pauseReason,
    last_attempt: view.lastAttempt && toLastAttempt(view.lastAttempt),
    last_test: view.lastTest && toLastAttempt(view.lastTest),
    missed: view.missed && {
      count: view.missed.count,
      capped: view.missed.isCapped,
      since: view.missed.since.toISOString(),
      until: view.missed.until.toISOString(),
    },
    old_secrets_expire_at: view.oldSecretsExpireAt.map((date) => date.toISOString()),
    unreported_dropped: view.unreportedDropped,
    created_at: view.createdAt.toISOString(),
  };
}

export function toEndpointWithSecret(
  view: EndpointWithSecret,
): z.infer<typeof endpointWithSecretResource> {
  return { ...toEndpoint(view), secret: view.isSecretGiven ? null : view.secret };
}

export function toTestResult(result: TestResult): z.infer<typeof testResultResource> {
  return {
    ok: result.ok,
    status: result.status,
    cause: result.cause,
    error: result.error,
    duration_ms: result.durationMs,
    response: result.response,
    delivery_id: result.deliveryId,
  };
}
