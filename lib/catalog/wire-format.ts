// The part of a product file with which a vendor keeps the requests that its customers know.
import { z } from 'zod';
import {
  canonicalName,
  HEADER_NAME,
  HEADER_VALUE,
  isPrefixedHeader,
  isStandardWebhooksHeader,
  isSvixHeader,
  isTransportHeader,
  MAX_HEADER_NAME_LENGTH,
} from './header-names';
import { findTemplateFault, type Placeholder } from './wire-template';

export const HTTPS_PORT = 443;
/** Standard Webhooks writes a key as this prefix and base64. */
export const STANDARD_SECRET_PREFIX = 'whsec_';
export const BASE64 = /^(?=.)([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?$/;

const MAX_HEADERS = 20;
const MAX_SIGNATURES = 5;
const MAX_TEMPLATE_LENGTH = 256;

const JSON_MEDIA_TYPE = /^application\/([\w.-]+\+)?json *(;|$)/i;
/** A receiver splits the header at it, so it cannot be made of hex or base64 alone. */
const SEPARATOR = /^(?=.*[^A-Za-z0-9+/=])[ -z|~]+$/;
/** Not part of the JSON Schema, as many validators do not know these formats. */
const addressOrRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
const PORT_RULE = 'must be "any", or a list of ports from 1 to 65535';

function template(text: z.ZodString, known: readonly Placeholder[]): z.ZodString {
  return text.max(MAX_TEMPLATE_LENGTH).superRefine((value, context) => {
    const message = findTemplateFault(value, known);
    if (message !== null) context.addIssue({ code: 'custom', message });
  });
}

function hasOne(placeholder: string): (text: string) => boolean {
  return (text) => text.split(placeholder).length === 2;
}

const headerName = z
  .string()
  .max(MAX_HEADER_NAME_LENGTH)
  .regex(HEADER_NAME, 'must be a header name of letters, digits and hyphens');

/** Servers drop the white space around a header's value. */
const headerValue = z
  .string()
  .trim()
  .regex(HEADER_VALUE, 'must be one line of plain ASCII, and not empty');

const signatureScheme = z.strictObject({
  header: headerName,
  algorithm: z.enum(['sha1', 'sha256', 'sha512']).describe('The hash of the HMAC.'),
  encoding: z.enum(['hex', 'base64']),
  signs: template(z.string(), ['id', 'timestamp', 'body'])
    .refine(hasOne('{body}'), 'must have {body} once, or anyone could change the body')
    .describe('What is signed: a template over {id}, {timestamp} and {body}.'),
  value: template(headerValue, ['timestamp', 'signature'])
    .refine(hasOne('{signature}'), 'must have {signature} once')
    .describe("The header's value: a template over {timestamp} and {signature}."),
  separator: z
    .string()
    .max(16)
    .regex(
      SEPARATOR,
      'must be plain ASCII with a character that no signature has, such as " " or ","',
    )
    .optional()
    .describe('Joins the values during an overlap. Absent: the oldest live secret signs alone.'),
  key: z
    .enum(['text', 'base64'])
    .default('text')
    .describe('Whether the key is the whole secret, or the decoded base64 after its prefix.'),
});

export const wireFormatMembers = {
  svixApi: z
    .boolean()
    .default(false)
    .describe(
      "Serves Svix's API and sends its headers. By default, body is then data and ports any.",
    ),
  body: z
    .enum(['event', 'data'])
    .default('event')
    .describe('With "data", an endpoint in event mode gets the published data alone.'),
  headers: z
    .record(headerName, template(headerValue, ['id', 'type', 'timestamp']))
    .refine(
      (headers) => Object.keys(headers).length <= MAX_HEADERS,
      `can have up to ${MAX_HEADERS} headers`,
    )
    .default({})
    .describe('Further headers, as templates over {id}, {type} and {timestamp}.'),
  signatures: z
    .array(signatureScheme)
    .max(MAX_SIGNATURES)
    .default([])
    .describe('Further signature headers. Set-up shows how to verify the first.'),
  ports: z
    .union(
      [
        z.literal('any'),
        z.array(z.int().min(1, PORT_RULE).max(65535, PORT_RULE)).min(1, PORT_RULE),
      ],
      PORT_RULE,
    )
    .default([HTTPS_PORT])
    .describe("The ports that an endpoint's URL may have."),
  egressAddresses: z
    .array(
      z
        .string()
        .refine(
          (text) => addressOrRange.safeParse(text).success,
          'must be an IP address or a range, such as 203.0.113.7 or 203.0.113.0/28',
        ),
    )
    .default([])
    .describe('Where your requests come from. Owners are shown these for their firewall.'),
};

export type WireFormat = z.output<z.ZodObject<typeof wireFormatMembers>>;
export type SignatureScheme = WireFormat['signatures'][number];
export type Ports = WireFormat['ports'];

/** What a file with `svixApi` gets where it says nothing itself. */
export function withSvixDefaults(file: unknown): unknown {
  const { svixApi } = Object(file) as { svixApi?: unknown };
  return svixApi === true ? { body: 'data', ports: 'any', ...(file as object) } : file;
}

type CheckedFile = WireFormat & { headerPrefix: string; modes: readonly string[] };
type Fault = { path: PropertyKey[]; message: string };

/** `value` is null for a signature's header. */
function findNameFault(file: CheckedFile, name: string, value: string | null): string | null {
  if (file.svixApi && isSvixHeader(name))
    return `${name} belongs to Svix's API, because of svixApi`;
  if (value !== null && name.toLowerCase() === 'user-agent') return null;
  if (value !== null && name.toLowerCase() === 'content-type') {
    return JSON_MEDIA_TYPE.test(value) ? null : 'must be a JSON type, such as application/json';
  }
  if (isPrefixedHeader(file.headerPrefix, name)) {
    return `${name} is already sent, because of headerPrefix. Choose another headerPrefix to define it yourself`;
  }
  if (isStandardWebhooksHeader(name)) return `${name} is already sent, for Standard Webhooks`;
  if (isTransportHeader(name) || ['accept', 'user-agent'].includes(canonicalName(name))) {
    return `${name} belongs to HTTP itself, and cannot be set here`;
  }
  return null;
}

/** The faults of members that are each well formed, but do not fit together. */
export function* findWireFaults(file: CheckedFile): Generator<Fault> {
  if (file.svixApi && isSvixHeader(`${file.headerPrefix}-Signature`)) {
    yield { path: ['headerPrefix'], message: 'collides with the header svix-signature' };
  }
  if (file.svixApi && !file.modes.includes('event') && !file.modes.includes('poll')) {
    yield { path: ['svixApi'], message: 'needs the mode "event", which modes does not have' };
  } else if (file.body === 'data' && !file.modes.includes('event')) {
    yield { path: ['body'], message: '"data" is for the mode "event", which modes does not have' };
  }

  const headers = Object.entries(file.headers).map(([name, value]) => {
    return { path: ['headers', name], name, value };
  });
  const signatures = file.signatures.map(({ header }, index) => {
    return { path: ['signatures', index, 'header'], name: header, value: null };
  });
  const seen = new Set<string>();
  for (const { path, name, value } of [...headers, ...signatures]) {
    const message = seen.has(canonicalName(name))
      ? `the header ${name} is given twice`
      : findNameFault(file, name, value);
    if (message !== null) yield { path, message };
    seen.add(canonicalName(name));
  }
}
